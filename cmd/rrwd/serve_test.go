package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/embedded"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// A served is a running rrwd serve.
type served struct {
	t   *testing.T
	url string
}

// serve starts a process, which must end cleanly when the test does.
func (s stage) serve(args ...string) served {
	args = append([]string{"serve", "--json", "--listen", "127.0.0.1:0", "--dsn", s.dsn, "--schema", s.schema}, args...)
	command := exec.Command(os.Args[0], args...)
	command.Env = append(os.Environ(), childEnv...)
	stderr, err := command.StderrPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, command.Start())
	logs := bufio.NewReader(stderr)
	s.t.Cleanup(func() {
		assert.NoError(s.t, command.Process.Signal(syscall.SIGTERM))
		rest, _ := io.ReadAll(logs)
		assert.NoError(s.t, command.Wait())
		assert.Contains(s.t, string(rest), `"msg":"stopped"`)
	})
	for {
		line, err := logs.ReadBytes('\n')
		require.NoError(s.t, err)
		var entry struct{ URL string }
		require.NoError(s.t, json.Unmarshal(line, &entry), string(line))
		if entry.URL != "" {
			return served{s.t, entry.URL}
		}
	}
}

func (s served) code(method, path, body string) int {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(body))
	require.NoError(s.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	response.Body.Close()
	return response.StatusCode
}

func (s served) await(code int, path string) {
	s.t.Helper()
	require.Eventually(s.t, func() bool { return s.code(http.MethodGet, path, "") == code }, time.Minute, 20*time.Millisecond)
}

func TestServeBehindAPooler(t *testing.T) {
	t.Parallel()
	s := stage{t: t, dsn: pgtest.Pooler(t), schema: pgtest.Schema(t)}
	assert.Contains(t, s.run(exitUsage, "serve", "--listen", "0.0.0.0:0"), "needs a token")
	assert.Contains(t, s.run(exitFailed, "serve", "--listen", "127.0.0.1:0", "--read-only"), "rrwd migrate")

	writer := s.serve()
	assert.Contains(t, s.run(exitFailed, "serve", "--listen", strings.TrimPrefix(writer.url, "http://")), "another address with --listen")
	reader := s.serve("--read-only")
	const edges = `[{"source":"a","target":"b","weight":1}]`
	assert.Equal(t, http.StatusForbidden, reader.code(http.MethodPost, "/v1/edges", edges))
	assert.Equal(t, http.StatusAccepted, writer.code(http.MethodPost, "/v1/edges", edges))
	reader.await(http.StatusOK, "/v1/cluster?vertex=a")
}

func TestServeOutlivesTheDatabase(t *testing.T) {
	t.Parallel()
	if !embedded.Installed(t.Context()) {
		t.Skip("no PostgreSQL is installed")
	}
	dir, err := os.MkdirTemp("", "rrwd-test-") // t.TempDir is closed to the server's user
	require.NoError(t, err)
	database := embedded.Server{DataDir: dir, BinDir: os.Getenv("RRWD_PG_BIN")}
	t.Cleanup(func() {
		assert.NoError(t, database.Stop(context.Background()))
		assert.NoError(t, os.RemoveAll(dir))
	})
	dsn, err := database.Create(t.Context())
	require.NoError(t, err)
	s := stage{t: t, dsn: dsn, schema: "rrwd"}.serve()

	require.NoError(t, database.Stop(t.Context()))
	s.await(http.StatusServiceUnavailable, "/readyz")
	assert.Equal(t, http.StatusServiceUnavailable, s.code(http.MethodPost, "/v1/vertices", `["a"]`))
	s.await(http.StatusOK, "/healthz")
	s.await(http.StatusOK, "/metrics")

	_, err = database.Start(t.Context())
	require.NoError(t, err)
	s.await(http.StatusOK, "/readyz")
	assert.Equal(t, http.StatusAccepted, s.code(http.MethodPost, "/v1/vertices", `["a"]`))
	s.await(http.StatusOK, "/v1/cluster?vertex=a")
}
