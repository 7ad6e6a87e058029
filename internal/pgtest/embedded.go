package pgtest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/rrwd/rrwd/internal/embedded"
)

// reaperScript waits for its input to end, shuts down at once the server in
// folder $0, if there is one, and removes the folder.
const reaperScript = `
read -r _
pidfile="$0/pgdata/postmaster.pid"
if [ -f "$pidfile" ] && read -r pid <"$pidfile" && kill -QUIT "$pid"; then
	for _ in 1 2 3 4 5 6 7 8 9 10; do [ -f "$pidfile" ] && sleep 1; done
fi
rm -rf "$0"
`

func startEmbedded(ctx context.Context, binDir string) (*server, error) {
	dir, err := os.MkdirTemp("", "rrwd-test-")
	if err != nil {
		return nil, err
	}
	reap, err := startReaper(dir)
	if err != nil {
		return nil, errors.Join(err, os.Remove(dir))
	}
	private := embedded.Server{DataDir: dir, BinDir: binDir, Throwaway: true}
	dsn, err := private.Create(ctx)
	if err != nil {
		return nil, errors.Join(err, reap())
	}
	remove := func() error { return errors.Join(private.Stop(context.WithoutCancel(ctx)), reap()) }
	return &server{dsn: dsn, remove: remove}, nil
}

// startReaper starts a process that cleans up when reap is called or the test binary dies, because
// [Main] cannot clean up after a panic, a timeout or Ctrl-C.
func startReaper(dir string) (reap func() error, err error) {
	cmd := exec.Command("/bin/sh", "-c", reaperScript, dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() error { return errors.Join(stdin.Close(), cmd.Wait()) }, nil
}
