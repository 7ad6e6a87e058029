package server_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

// stallUpload sends the start of a large write, once the server has begun to read it.
func (s site) stallUpload(start string) *bufio.Reader {
	conn, err := net.Dial("tcp", s.Listener.Addr().String())
	require.NoError(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	require.NoError(s.t, conn.SetDeadline(time.Now().Add(time.Minute)))
	fmt.Fprintf(conn, "POST /v1/vertices HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", server.MaxBodyBytes)
	answers := bufio.NewReader(conn)
	require.Equal(s.t, http.StatusContinue, s.nextStatus(answers))
	_, err = io.WriteString(conn, start)
	require.NoError(s.t, err)
	return answers
}

func (s site) nextStatus(answers *bufio.Reader) int {
	response, err := http.ReadResponse(answers, nil)
	require.NoError(s.t, err)
	response.Body.Close()
	return response.StatusCode
}

var padding = strings.Repeat(" ", 200_000)

func TestStalledUploadsHoldUpNoWrite(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{Timeout: time.Hour})
	s.Client().Timeout = time.Minute
	for range 10 {
		s.stallUpload("[")
		s.stallUpload("[" + padding)
	}
	for _, body := range []string{`["a"]`, `["b",` + padding + `"c"]`} {
		s.must(http.StatusAccepted, "POST /v1/vertices", body)
		status, answer := s.send("POST /v1/vertices", io.MultiReader(strings.NewReader(body)))
		assert.Equal(t, http.StatusAccepted, status, "in chunks: %s", answer)
	}
	assert.EqualValues(t, 6, read[server.GraphStatus](s, "/status", nil).Queued)
}

func TestALargeStalledUploadIsStopped(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{Timeout: 500 * time.Millisecond})
	assert.Equal(t, http.StatusRequestTimeout, s.nextStatus(s.stallUpload("["+padding)))
}

func TestOneSlowOperationLeavesAConnection(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{Timeout: time.Hour})
	s.Client().Timeout = time.Minute
	holder := s.sql("BEGIN; LOCK delta IN SHARE MODE")
	var writes sync.WaitGroup
	for range 3 * s.client.Connections() {
		writes.Go(func() { s.must(http.StatusAccepted, "POST /v1/vertices", `["a"]`) })
	}
	require.Eventually(t, func() bool {
		var waiting int
		err := holder.QueryRow(t.Context(), "SELECT count(*) FROM pg_locks WHERE relation = 'delta'::regclass AND NOT granted").Scan(&waiting)
		return err == nil && waiting >= s.client.Connections()-1
	}, time.Minute, 5*time.Millisecond)
	for range 10 {
		s.must(http.StatusOK, "GET /readyz", "")
		s.must(http.StatusOK, "GET /v1/vertices", "")
	}
	_, err := holder.Exec(t.Context(), "COMMIT")
	require.NoError(t, err)
	writes.Wait()
}
