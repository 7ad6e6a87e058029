package server_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
)

// set changes a setting, given as name=value, and does not update.
func (s site) set(setting string) {
	name, value, _ := strings.Cut(setting, "=")
	require.NoError(s.t, s.client.ChangeSettings(s.t.Context(), func(settings *rrwd.Settings) error { return settings.Set(name, value) }))
}

// withHeldClock imports an old basket, which a live one would make expire, and then adds a live one.
func (s site) withHeldClock() site {
	s.set("max_age=24h")
	at := time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)
	_, err := s.client.ImportBaskets(s.t.Context(), func(yield func(rrwd.BasketItem, error) bool) {
		_ = yield(rrwd.BasketItem{Basket: "old", Item: "a", At: at}, nil) && yield(rrwd.BasketItem{Basket: "old", Item: "b", At: at}, nil)
	}, rrwd.ImportOptions{})
	require.NoError(s.t, err)
	s.write("/baskets", `[{"id":"live","items":["a","c"]}]`)
	return s
}

func TestMetricsShowLateEventsAndAHeldClock(t *testing.T) {
	t.Parallel()
	s := newSite(t, server.Config{})
	expect := func(lines ...string) {
		t.Helper()
		metrics := s.must(http.StatusOK, "GET /metrics", "")
		for _, line := range lines {
			assert.Contains(t, metrics, "\n"+line+"\n")
		}
	}
	expect("rrwd_clock_held 0", "rrwd_late_baskets_total 0", "rrwd_late_messages_total 0")
	s.withHeldClock()
	s.write("/baskets", `[{"id":"late","items":["a","d"],"at":"2010-01-01T00:00:00Z"}]`)
	s.write("/messages", `[{"author":"a","text":"flood"},
		{"author":"b","text":"flood","at":"2010-01-01T00:00:00Z"}, {"author":"c","text":"flood","at":"2010-01-01T00:00:00Z"}]`)
	expect("rrwd_clock_held 1", "rrwd_late_baskets_total 1", "rrwd_late_messages_total 2", "# TYPE rrwd_late_baskets_total counter")
}

func TestTheLogWarnsOfLateEventsAndOnceOfAHeldClock(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	handler := server.New(newSite(t, server.Config{}).client, server.Config{Log: slog.New(slog.NewTextHandler(&log, nil))})
	for _, report := range []rrwd.Report{
		{ClockHeld: true}, {ClockHeld: true, LateBaskets: 3}, {ClockHeld: true, Crowds: rrwd.CrowdCounts{TooLate: 4}}, {},
	} {
		handler.Updated(report, nil)
	}
	assert.Equal(t, 3, strings.Count(log.String(), "level=WARN"))
	for _, text := range []string{"rrwd settings clock=wall", "baskets=3", "messages=4"} {
		assert.Contains(t, log.String(), text)
	}
}
