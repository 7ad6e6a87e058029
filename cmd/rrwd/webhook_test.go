package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestWebhookDeliversInOrderAcrossFailuresAndRestarts(t *testing.T) {
	const secret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz"
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	type request struct {
		id, kind string
		alert    int64
	}
	requests := make(chan request, 100)
	var status atomic.Int32
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		assert.NoError(t, verifier.Verify(body, r.Header))
		var payload struct {
			Type string
			Data rrwd.Alert
		}
		assert.NoError(t, json.Unmarshal(body, &payload))
		w.Header().Set("Location", "/moved")
		w.WriteHeader(int(status.Load()))
		requests <- request{r.Header.Get("webhook-id"), payload.Type, payload.Data.ID}
	}))
	defer mock.Close()
	next := func() request {
		select {
		case r := <-requests:
			return r
		case <-time.After(time.Minute):
			require.FailNow(t, "no request came")
			return request{}
		}
	}
	conn, err := pgx.Connect(t.Context(), pgtest.DSN())
	require.NoError(t, err)
	defer conn.Close(t.Context())
	s := stage{t, pgtest.DSN(), pgtest.Schema(t), conn}
	post := func(text string) {
		s.exec(fmt.Sprintf("SELECT %s.add_message('%s' || i, '%[2]s') FROM generate_series(1, 20) AS i", s.schema, text))
	}
	serve := []string{"serve", "--verbose", "--listen", "127.0.0.1:0", "--webhook", mock.URL + "/private-token"}
	start := func() (stop func()) {
		command, output := s.start(serve...)
		return func() {
			require.NoError(t, command.Process.Signal(syscall.SIGTERM))
			require.NoError(t, command.Wait())
			assert.NotRegexp(t, "private-token|"+strings.TrimPrefix(secret, "whsec_"), output.String())
		}
	}
	assert.Contains(t, s.run(exitUsage, serve...), "RRWD_WEBHOOK_SECRET")
	t.Setenv("RRWD_WEBHOOK_SECRET", secret)

	s.run(0, "migrate")
	post("old news")
	s.run(0, "update")
	post("river flood")
	status.Store(http.StatusFound)
	stop := start()
	refused := next()
	assert.Equal(t, request{refused.id, "alert.new_crowd", 2}, refused, "a new webhook starts at the present")
	post("power cut")
	require.Eventually(t, func() bool { return strings.Contains(s.run(0, "alerts"), "power") }, time.Minute, 100*time.Millisecond, "updates go on")
	assert.Equal(t, refused, next(), "it is tried again")
	stop()
	for len(requests) > 0 {
		assert.Equal(t, refused, next())
	}

	status.Store(http.StatusNoContent)
	stop = start()
	defer stop()
	assert.Equal(t, refused, next())
	assert.EqualValues(t, 3, next().alert)
}
