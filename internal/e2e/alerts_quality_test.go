package e2e_test

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

// The figures of docs/performance.md. An alert is about the event of most of its crowd's members.
func TestAlertsOnRealCrisesAreEarlyAndFew(t *testing.T) {
	t.Parallel()
	file, err := os.Open("../../../shared/data/messages/crises/messages.jsonl.gz")
	if err != nil {
		t.Skip("the real data is absent")
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	require.NoError(t, err)
	var messages []rrwd.Message
	posts := map[string][]time.Time{} // of each event; every message has an author of its own
	for decoder := json.NewDecoder(text); decoder.More(); {
		var m struct {
			User, Text, Label string
			Time              int64
		}
		require.NoError(t, decoder.Decode(&m))
		at := time.Unix(m.Time, 0)
		messages, posts[m.Label] = append(messages, rrwd.Message{Author: m.User, Text: m.Text, At: at, ID: m.Label}), append(posts[m.Label], at)
	}
	delete(posts, "")
	g := newGraph(t)
	g.importMessages(messages, rrwd.ImportOptions{})

	alerts, reports := g.alertsAfter(0).Alerts, map[string][]time.Time{}
	for _, a := range alerts {
		event := value[string](g, `SELECT coalesce(mode() WITHIN GROUP (ORDER BY coalesce(message_id, '')), '')
			FROM rrwd.crowd_members WHERE snapshot_at = $1 AND crowd = $2`, a.At, a.Crowd)
		reports[event] = append(reports[event], a.At)
	}
	early, few := 0, 0
	for event, times := range posts {
		if told := reports[event]; len(told) > 0 && !told[0].After(times[24].Truncate(time.Hour).Add(time.Hour)) {
			early++
		}
		if len(reports[event]) <= 3 {
			few++
		}
	}
	t.Logf("%d alerts; of %d events, %d are reported by the snapshot after their 25th author, and %d at most three times", len(alerts), len(posts), early, few)
	assert.GreaterOrEqual(t, early, 10)
	assert.GreaterOrEqual(t, few, 12)
}
