package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	pgdataName = "pgdata"     // in the data folder
	logName    = "server.log" // in pgdata
)

// A database is what initdb made in a data folder: a cluster, in PostgreSQL's words.
type database struct {
	dataDir string  // without symbolic links, so that every spelling finds one socket
	major   int     // the only major version that can run it
	owner   account // the only account that can run it
	socket  socket
}

func (s Server) open() (database, error) {
	dir, err := s.absDataDir()
	if err != nil {
		return database{}, err
	}
	info, err := os.Stat(filepath.Join(dir, pgdataName))
	if errors.Is(err, fs.ErrNotExist) {
		return database{}, fmt.Errorf("%w in %s", ErrNotCreated, dir)
	} else if err != nil {
		return database{}, err
	}
	db := database{owner: ownerOf(info)}
	if db.dataDir, err = filepath.EvalSymlinks(dir); err != nil {
		return database{}, err
	}
	db.socket = socketFor(db.dataDir, db.owner)
	if db.major, err = db.readMajor(); err != nil {
		return database{}, err
	}
	return db, nil
}

// path names a file in PostgreSQL's own folder, or with no name that folder.
func (db database) path(name string) string {
	return filepath.Join(db.dataDir, pgdataName, name)
}

func (db database) readMajor() (int, error) {
	text, err := os.ReadFile(db.path("PG_VERSION"))
	if errors.Is(err, fs.ErrPermission) {
		return 0, fmt.Errorf("the embedded database belongs to user %s; run as that user, or give another --data-dir: %w", db.owner, err)
	}
	major := 0
	if err == nil {
		major, err = strconv.Atoi(strings.TrimSpace(string(text)))
	}
	if err != nil {
		return 0, fmt.Errorf("%s is not a PostgreSQL database; move it away, or give another --data-dir: %w", db.path(""), err)
	}
	return major, nil
}
