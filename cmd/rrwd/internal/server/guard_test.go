package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	t.Parallel()
	for _, address := range []string{"127.0.0.1:8420", "localhost:0", "[::1]:8420"} {
		assert.NoError(t, server.Config{}.Validate(address))
	}
	for _, address := range []string{":8420", "0.0.0.0:8420", "[::]:8420", "192.0.2.1:8420", "localhost.example:8420"} {
		assert.ErrorContains(t, server.Config{ReadOnly: true}.Validate(address), "needs a token")
		assert.NoError(t, server.Config{ReadToken: readToken}.Validate(address))
	}
	assert.ErrorContains(t, server.Config{Token: "short"}.Validate(":8420"), "16 characters")
	assert.ErrorContains(t, server.Config{Token: readToken, ReadToken: readToken}.Validate(":8420"), "differ")
}

func TestWhoMayReadAndWrite(t *testing.T) {
	t.Parallel()
	open := newSite(t, server.Config{})
	closed := open.with(server.Config{Token: writeToken, ReadToken: readToken})
	const auth = "Authorization"
	for _, c := range []struct {
		site          site
		headers       []string
		reads, writes int
	}{
		{open, nil, 200, 202},
		{open, []string{"Origin", open.URL}, 200, 202},
		{open, []string{"Host", "localhost:8420"}, 200, 202},
		{open, []string{"Origin", "https://other.example"}, 403, 403},
		{open, []string{"Origin", "http://127.0.0.1:1"}, 403, 403},
		{open, []string{"Origin", "null"}, 403, 403},
		{open, []string{"Sec-Fetch-Site", "cross-site"}, 403, 403},
		{open, []string{"Sec-Fetch-Site", "same-site"}, 403, 403},
		{open, []string{"Host", "other.example", "Origin", "http://other.example"}, 403, 403},
		{open.with(server.Config{ReadOnly: true}), nil, 200, 403},
		{open.with(server.Config{ReadToken: readToken}), []string{auth, "Bearer "}, 401, 401},
		{closed, nil, 401, 401},
		{closed, []string{auth, "Bearer " + writeToken + "x"}, 401, 401},
		{closed, []string{auth, "Bearer " + readToken}, 200, 403},
		{closed, []string{auth, "bearer " + writeToken, "Host", "rrwd.example"}, 200, 202},
		{closed, []string{auth, "Bearer " + writeToken, "Origin", "https://other.example"}, 403, 403},
	} {
		c.site.must(c.reads, "GET /v1/status", "", c.headers...)
		c.site.must(c.reads, "GET /metrics", "", c.headers...)
		c.site.must(c.writes, "POST /v1/vertices", `["a"]`, c.headers...)
	}
	assert.EqualValues(t, 4, read[server.GraphStatus](open, "/status", nil).Queued)

	for _, path := range []string{"/", "/healthz", "/readyz"} {
		closed.must(http.StatusOK, "GET "+path, "")
	}
	closed.must(http.StatusUnauthorized, "GET /page/../v1/status", "")
}
