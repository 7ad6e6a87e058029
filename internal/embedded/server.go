// Package embedded runs a private PostgreSQL for users who give no DSN.
//
// The server outlives the command that starts it and is shared by every command
// with the same data folder. It listens only on a Unix socket, in a folder that
// no other user can enter. The package works on Linux and macOS.
package embedded

import (
	"context"
	"errors"
	"fmt"
)

// ErrNotCreated means that the data folder holds no database yet.
var ErrNotCreated = errors.New("no embedded database")

// A Server names a private PostgreSQL. It holds no resources, and any number of
// goroutines and processes may use the same one at once.
type Server struct {
	// DataDir holds the database. Empty means [DefaultDataDir].
	DataDir string
	// BinDir holds postgres, initdb and pg_ctl. Empty means to look for them,
	// and failing that to download them.
	BinDir string
	// Throwaway creates a database for tests: faster, and lost in a power cut.
	Throwaway bool
	// Log, if set, is told of each step that takes noticeable time.
	Log func(string)

	sources binarySources
}

// Create is [Server.Start], but first creates the database if there is none.
func (s Server) Create(ctx context.Context) (dsn string, err error) {
	dsn, err = s.Start(ctx)
	if !errors.Is(err, ErrNotCreated) {
		return dsn, err
	}
	if err := s.initialize(ctx); err != nil {
		return "", fmt.Errorf("create the embedded database: %w", err)
	}
	return s.Start(ctx)
}

// Start returns the DSN of the server, which it starts unless it is running.
// It fails with [ErrNotCreated] if there is no database.
func (s Server) Start(ctx context.Context) (dsn string, err error) {
	db, err := s.open()
	if err != nil {
		return "", err
	}
	if !db.isReady(ctx) {
		if err := s.launch(ctx, db); err != nil {
			return "", fmt.Errorf("start the embedded server: %w", err)
		}
	}
	return db.socket.dsn(), nil
}

// Stop disconnects all clients and waits for a clean shutdown. It does nothing
// to a stopped server, and fails with [ErrNotCreated] if there is no database.
func (s Server) Stop(ctx context.Context) error {
	db, err := s.open()
	if err != nil {
		return err
	}
	if err := db.shutDown(ctx); err != nil {
		return fmt.Errorf("stop the embedded server: %w", err)
	}
	return nil
}

// Status describes a database and its server.
type Status struct {
	Running bool   `json:"running"`      // false while it starts or stops
	PID     int    `json:"pid,omitzero"` // of the running postmaster
	Version int    `json:"version"`      // PostgreSQL's major version
	DataDir string `json:"data_dir"`
	LogFile string `json:"log_file"`
	DSN     string `json:"dsn"` // the same from one start to the next
}

// Status reports on the server and changes nothing. It fails with
// [ErrNotCreated] if there is no database.
func (s Server) Status(ctx context.Context) (Status, error) {
	db, err := s.open()
	if err != nil {
		return Status{}, err
	}
	status := Status{Version: db.major, DataDir: db.dataDir, LogFile: db.path(logName), DSN: db.socket.dsn()}
	if db.isReady(ctx) {
		status.Running, status.PID = true, db.readPIDFile().pid
	}
	return status, ctx.Err()
}

func (s Server) logf(format string, args ...any) {
	if s.Log != nil {
		s.Log(fmt.Sprintf(format, args...))
	}
}
