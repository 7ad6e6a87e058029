package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

// taggedMessages are in order, a minute apart, but for a pause of three days.
func taggedMessages() []rrwd.Message {
	messages := generatedMessages(300)
	for i := range messages {
		messages[i].At = atHour(i / 200 * 72).Add(time.Duration(i) * time.Minute)
		messages[i].ID = fmt.Sprint(i)
		messages[i].Text += fmt.Sprintf(" #tag%d #hour%d", i%5, i/60)
	}
	return messages
}

func TestMessagesAreImportedInAnyOrder(t *testing.T) {
	t.Parallel()
	messages, sorted := taggedMessages(), newCrowdGraph(t, "hashtags=true")
	counts := sorted.post(messages...)
	require.NotEmpty(t, sorted.crowdsAt(atHour(2)))
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(messages), func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })

	imported, queued, replayed := newCrowdGraph(t, "hashtags=true"), newCrowdGraph(t, "hashtags=true"), newCrowdGraph(t, "hashtags=true")
	assert.Equal(t, counts, imported.importMessages(messages, rrwd.ImportOptions{}).Crowds)
	queued.importMessages(messages, rrwd.ImportOptions{Queue: true})
	assert.Equal(t, counts, queued.update().Crowds)
	replay := func(options rrwd.ImportOptions) {
		report, err := replayed.ReplayMessages(background, rowsOf(messages), time.Hour, options)
		require.NoError(t, err)
		assert.Equal(t, counts, report.Crowds)
		assert.Equal(t, []int64{6, 300}, []int64{report.Updates, report.Read.Rows})
	}
	replay(rrwd.ImportOptions{})
	for _, g := range []graph{imported, queued, replayed} {
		assert.Equal(t, sorted.crowdHistory(), g.crowdHistory())
		assert.Equal(t, sorted.crowdsAt(time.Time{}), g.crowdsAt(time.Time{}))
		assert.Equal(t, sorted.edges(), g.edges())
	}
	assert.Equal(t, 6, value[int](replayed, "SELECT count(*) FROM rrwd.updates"))
	replay(rrwd.ImportOptions{Replace: true})
	assert.Equal(t, sorted.edges(), replayed.edges())
	replayed.verify()
}

func TestReplayedMessagesOfTodayKeepTheirTimes(t *testing.T) {
	t.Parallel()
	messages := slices.Concat(said(0, "a: #flood #dam"), said(0, "a: #cup #goal", "b: #cup #goal", "z: hello"))
	for i, hoursAgo := range []int{100, 5, 5, 2} {
		messages[i].At = time.Now().Add(-time.Duration(hoursAgo) * time.Hour)
	}
	g := newCrowdGraph(t, "hashtags=true", "max_age=24h")
	_, err := g.ReplayMessages(background, rowsOf(messages), time.Hour, rrwd.ImportOptions{})
	require.NoError(t, err)
	assert.Equal(t, []string{"#cup", "#goal"}, g.vertices())
	assert.False(t, g.status().ClockHeld)
}

func TestReplayOfMessagesCannotTurnBackTheClockOfBaskets(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	_, err := g.replay(posts("a,b@14400"), rrwd.ImportOptions{})
	require.NoError(t, err)
	_, err = g.ReplayMessages(background, rowsOf(taggedMessages()), time.Hour, rrwd.ImportOptions{Replace: true})
	require.ErrorContains(t, err, "the schema has a graph, so its clock cannot go back")
}
