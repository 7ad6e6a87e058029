package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWatchOutlivesItsConnection(t *testing.T) {
	t.Parallel()
	s := limitedStage(t, -1)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	watch := exec.CommandContext(ctx, os.Args[0], "alerts", "--watch", "--json", "--dsn", s.dsn, "--schema", s.schema)
	watch.Env = append(os.Environ(), childEnv...)
	stdout, err := watch.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, watch.Start())
	lines := bufio.NewScanner(stdout)
	for _, word := range []string{"flood", "derby"} {
		s.exec("SELECT add_message('" + word + "' || i, '#" + word + "') FROM generate_series(1, 20) AS i; UPDATE crowd_state SET previewed_at = NULL")
		s.run(0, "update")
		require.True(t, lines.Scan())
		assert.Contains(t, lines.Text(), word)
		s.exec("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = current_schema")
	}
	require.NoError(t, watch.Process.Signal(syscall.SIGTERM))
	assert.False(t, lines.Scan(), "no alert comes twice")
	require.NoError(t, watch.Wait())
}
