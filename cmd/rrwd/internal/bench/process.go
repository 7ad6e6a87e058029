package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rrwd/rrwd/bench"
)

// selfCommand returns a command that runs this program, quietly, on the benchmark's database.
func (r *run) selfCommand(ctx context.Context, args ...string) *exec.Cmd {
	path, err := os.Executable()
	command := r.command(ctx, path, append(args, "--quiet")...)
	if err != nil {
		command.Err = err
	}
	return command
}

func (r *run) command(ctx context.Context, path string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, path, args...)
	command.Env = append(os.Environ(), "RRWD_DSN="+r.DSN)
	return command
}

// timeCommand runs a process and returns its time and peak memory.
func timeCommand(command *exec.Cmd) (Row, error) {
	var stderr bytes.Buffer
	command.Stderr = &stderr
	started := time.Now()
	if err := command.Run(); err != nil {
		return Row{}, fmt.Errorf("%s: %w: %s", filepath.Base(command.Path), err, stderr.Bytes())
	}
	row := Row{Value: time.Since(started).Seconds(), Unit: "s"}
	if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
		row.PeakRSS = usage.Maxrss
		if runtime.GOOS != "darwin" { // macOS counts bytes, and other systems KiB.
			row.PeakRSS <<= 10
		}
	}
	return row, nil
}

// yardsticks measures the plain load (L), and the clustering with NetworKit (R) if Python is given.
func (r *run) yardsticks(ctx context.Context, file string) error {
	schema, script := r.schema("plain"), filepath.Join(r.dir, "load.sql")
	if _, err := r.pool.Exec(ctx, "CREATE SCHEMA "+schema); err != nil {
		return err
	}
	if err := os.WriteFile(script, []byte(bench.Load), 0o600); err != nil {
		return err
	}
	edges, err := os.Open(file)
	if err != nil {
		return err
	}
	defer edges.Close()
	psql := r.command(ctx, "psql", "--no-psqlrc", "--dbname", r.DSN, "--set", "schema="+schema, "--file", script)
	psql.Stdin = edges
	row, err := timeCommand(psql)
	if err != nil {
		return err
	}
	r.load = row.Value
	r.add(Row{Work: "L: \\copy into a plain table, and two indexes", Value: r.load, Unit: "s"}, 0, "")
	if r.plainBytes, err = r.schemaBytes(ctx, schema); err != nil {
		return err
	}
	if err := r.vacuumAndCheckpoint(ctx, schema); err != nil || r.Python == "" {
		return err
	}

	var seconds strings.Builder
	python := r.command(ctx, r.Python, "-c", bench.Recluster, schema)
	python.Stdout = &seconds
	if row, err = timeCommand(python); err != nil {
		return err
	}
	r.recluster, err = strconv.ParseFloat(strings.TrimSpace(seconds.String()), 64)
	r.add(Row{Work: "R: export, NetworKit's PLM, write back", Value: r.recluster, Unit: "s", PeakRSS: row.PeakRSS}, 0, "")
	return err
}
