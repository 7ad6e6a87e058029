package server_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

func TestAlertsAndGrowth(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	assert.JSONEq(t, `{"alerts": [], "cursor": 0, "missed": 0}`, s.must(http.StatusOK, "GET /v1/alerts", ""))
	s.sql(`SELECT add_message('a' || i, 'river flood', now() - interval '3 hours') FROM generate_series(1, 30) AS i;
		SELECT add_message('b' || i, 'power cut') FROM generate_series(1, 20) AS i`)
	s.must(http.StatusOK, "POST /v1/update", "")

	page := read[rrwd.AlertPage](s, "/alerts", url.Values{"after": {"1"}})
	require.Len(t, page.Alerts, 1)
	assert.ElementsMatch(t, []string{"power", "cut"}, page.Alerts[0].Terms)
	latest := ask[rrwd.List[rrwd.Alert]](s, "/alerts/latest", "limit=1")
	assert.Equal(t, []int64{2, 2}, []int64{int64(latest.Total), latest.Items[0].ID})
	assert.Zero(t, ask[rrwd.List[rrwd.Alert]](s, "/alerts/latest", "until=2001-01-01T00:00:00Z").Total)
	s.must(http.StatusGone, "GET /v1/alerts?after=3", "")

	crowds := readAll[rrwd.Crowd](s, "/crowds/snapshot", "sort", "growth")
	require.Len(t, crowds, 2)
	assert.Equal(t, []int{20, 0}, []int{crowds[0].Growth, crowds[1].Growth})
}
