package server_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	writeToken = "write-0123456789abcdef"
	readToken  = "read-0123456789abcdef"
)

// A site is a server on a schema of its own, whose helpers fail the test on any error.
type site struct {
	*httptest.Server
	t      *testing.T
	client *rrwd.Client
}

func newSite(t *testing.T, config server.Config) site {
	t.Helper()
	client, err := rrwd.Open(t.Context(), pgtest.DSN(), rrwd.Options{Schema: pgtest.Schema(t)})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	require.NoError(t, client.CreateDatabaseTables(t.Context()))
	if pgtest.Distributed() {
		require.NoError(t, client.Distribute(t.Context()))
	}
	return site{t: t, client: client}.with(config)
}

// with returns another server on the same schema.
func (s site) with(config server.Config) site {
	config.Log, config.Version = slog.New(slog.NewTextHandler(s.t.Output(), nil)), "test"
	handler := server.New(s.client, config)
	// Without an updater in the background, a test knows what is queued.
	handler.Update = func(ctx context.Context) (rrwd.Report, error) {
		report, err := s.client.Update(ctx)
		handler.Updated(report, err)
		return report, err
	}
	s.Server = httptest.NewServer(handler)
	s.t.Cleanup(s.Close)
	return s
}

// sql runs statements on a connection that lasts as long as the test, in the site's schema.
func (s site) sql(statements string) *pgx.Conn {
	conn, err := pgx.Connect(s.t.Context(), pgtest.DSN())
	require.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	_, err = conn.Exec(s.t.Context(), "SET LOCAL search_path = "+s.client.Schema()+";"+statements)
	require.NoError(s.t, err)
	return conn
}

// send makes a request, such as "GET /v1/status", with headers given as names and values.
func (s site) send(request string, body io.Reader, headers ...string) (status int, answer string) {
	s.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, body)
	require.NoError(s.t, err)
	r.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	response, err := s.Client().Do(r)
	require.NoError(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	if response.StatusCode >= http.StatusBadRequest {
		require.Equal(s.t, "application/problem+json", response.Header.Get("Content-Type"), "%s: %s", request, text)
	}
	return response.StatusCode, string(text)
}

func (s site) must(want int, request, body string, headers ...string) string {
	s.t.Helper()
	status, answer := s.send(request, strings.NewReader(body), headers...)
	require.Equal(s.t, want, status, "%s: %s", request, answer)
	return answer
}

// write posts rows, and updates.
func (s site) write(path string, rows any) {
	s.t.Helper()
	body, isText := rows.(string)
	if !isText {
		encoded, err := json.Marshal(rows)
		require.NoError(s.t, err)
		body = string(encoded)
	}
	s.must(http.StatusAccepted, "POST /v1"+path, body)
	s.must(http.StatusOK, "POST /v1/update", "")
}

func read[T any](s site, path string, query url.Values) (answer T) {
	s.t.Helper()
	require.NoError(s.t, json.Unmarshal([]byte(s.must(http.StatusOK, "GET /v1"+path+"?"+query.Encode(), "")), &answer))
	return answer
}

// readAll follows the pages of a read, which are kept small.
func readAll[T any](s site, path string, namesAndValues ...string) (items []T) {
	s.t.Helper()
	query := url.Values{"limit": {"7"}}
	for i := 0; i < len(namesAndValues); i += 2 {
		query.Add(namesAndValues[i], namesAndValues[i+1])
	}
	for {
		page := read[rrwd.Page[T]](s, path, query)
		require.NotNil(s.t, page.Items)
		if items = append(items, page.Items...); page.Next == "" {
			return items
		}
		require.Len(s.t, page.Items, 7)
		query.Set("after", page.Next)
	}
}

// oddKeys would each break some URL, page or query.
var oddKeys = []string{
	"a/b", "..", "High street", "#flood", "c++", "a,b", "50%", "a&b=c?", "007", "7", "true", "żółć", "\U0010FFFF",
	`<img src=x onerror="document.title='run'">`, `'; --`, `{"a",b}\`, "__proto__",
}

// withOddGraph joins every pair of the odd keys, and adds a vertex that has no edge.
func (s site) withOddGraph() site {
	var edges []rrwd.Edge
	for i, source := range oddKeys {
		for j, target := range oddKeys[:i] {
			edges = append(edges, rrwd.Edge{Source: source, Target: target, Weight: float64(1 + (i*31+j*17)%23)})
		}
	}
	s.write("/edges", edges)
	s.write("/vertices", []string{"alone"})
	return s
}
