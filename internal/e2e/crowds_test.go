package e2e_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

var firstMessageAt = time.Date(2024, 3, 9, 8, 0, 0, 0, time.UTC)

// said reads messages written as "author: text", all sent in one hour after the first.
func said(hour int, lines ...string) (messages []rrwd.Message) {
	for i, line := range lines {
		author, text, _ := strings.Cut(line, ": ")
		messages = append(messages, rrwd.Message{Author: author, Text: text, At: atHour(hour).Add(time.Duration(i) * time.Second)})
	}
	return messages
}

func atHour(hour int) time.Time { return firstMessageAt.Add(time.Duration(hour) * time.Hour) }

// newCrowdGraph returns a graph on the events clock, with settings given as name=value.
func newCrowdGraph(t *testing.T, pairs ...string) graph {
	settings := defaults
	settings.Clock = rrwd.EventClock
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		require.NoError(t, settings.Set(name, value))
	}
	return newGraph(t).configure(settings)
}

func (g graph) post(messages ...rrwd.Message) rrwd.CrowdCounts {
	g.t.Helper()
	require.NoError(g.t, g.AddMessages(background, slices.Values(messages)))
	return g.update().Crowds
}

func (g graph) importMessages(messages []rrwd.Message, options rrwd.ImportOptions) rrwd.ImportReport {
	g.t.Helper()
	report, err := g.ImportMessages(background, rowsOf(messages), options)
	require.NoError(g.t, err)
	return report
}

// crowdsAt returns the crowds of a snapshot, or with the zero time the preview, as "id: members".
func (g graph) crowdsAt(at time.Time) (crowds []string) {
	g.t.Helper()
	snapshot, err := g.Crowds(background, rrwd.CrowdFilter{At: at})
	require.NoError(g.t, err)
	for _, c := range snapshot.Crowds {
		line := fmt.Sprint(c.ID, ":")
		for _, m := range c.Members {
			line += " " + m.Author
		}
		crowds = append(crowds, line)
	}
	return crowds
}

// crowdHistory returns every row of the public views of snapshots.
func (g graph) crowdHistory() []string {
	return column[string](g, `SELECT 'life ' || c FROM rrwd.crowds c UNION ALL SELECT 'member ' || m FROM rrwd.crowd_members m
		UNION ALL SELECT 'event ' || e FROM rrwd.crowd_events e UNION ALL SELECT 'stage ' || h FROM rrwd.crowd_history h
		UNION ALL SELECT 'snapshot ' || s FROM rrwd.crowd_snapshots s UNION ALL SELECT 'example ' || x FROM rrwd.crowd_messages x WHERE crowd > 0 ORDER BY 1`)
}

// lengthenPause makes new messages wait a minute for their preview, as they would in a huge stream.
func (g graph) lengthenPause() { g.exec("UPDATE rrwd.crowd_state SET preview_pause = '1 minute'") }

func (g graph) letAMinutePass() {
	g.exec("UPDATE rrwd.crowd_state SET previewed_at = previewed_at - interval '1 minute'")
}

func generatedMessages(n int) (messages []rrwd.Message) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range n {
		author := random.IntN(60)
		topic := (author + i/150) % 6
		messages = append(messages, rrwd.Message{
			Author: fmt.Sprint("u", author), ID: fmt.Sprint(random.IntN(40)),
			At:   firstMessageAt.Add(time.Duration(i-random.IntN(20)) * 2 * time.Minute),
			Text: fmt.Sprintf("t%dw%d t%[1]dw%[3]d @u%d", topic, random.IntN(4), random.IntN(4), random.IntN(200)),
		})
	}
	return messages
}

func TestCrowdsDoNotDependOnHowMessagesAreCut(t *testing.T) {
	t.Parallel()
	messages := generatedMessages(400)
	for half := range slices.Chunk(messages, 200) {
		for part := range slices.Chunk(half, 23) { // as an import would
			slices.SortStableFunc(part, func(a, b rrwd.Message) int { return a.At.Compare(b.At) })
		}
	}
	for _, method := range []string{"nearest", "cda", "exact"} {
		whole, cut := newCrowdGraph(t, "crowd_method="+method, "active_for=3h"), newCrowdGraph(t, "crowd_method="+method, "active_for=3h")
		for half := range slices.Chunk(messages, 200) {
			require.NoError(t, whole.AddMessages(background, slices.Values(half)))
			for i, part := range slices.Collect(slices.Chunk(half, 23)) {
				if i%4 == 3 { // an import that dies, and is run again
					_, err := cut.ImportMessages(background, func(yield func(rrwd.Message, error) bool) {
						rowsOf(part)(yield)
						yield(rrwd.Message{}, errors.New("cut off"))
					}, rrwd.ImportOptions{})
					require.EqualError(t, err, "cut off")
					cut.importMessages(part, rrwd.ImportOptions{})
				} else {
					cut.post(part...)
				}
			}
			for _, g := range []graph{whole, cut} {
				require.NoError(t, g.RemoveAuthor(background, half[190].Author))
				require.NoError(t, g.RemoveMessage(background, half[150].Author, half[150].ID))
				require.NoError(t, g.MuteAuthors(background, slices.Values([]string{half[170].Author})))
			}
		}
		whole.update()
		cut.update()
		require.Greater(t, len(whole.crowdHistory()), 100)
		require.Equal(t, whole.crowdHistory(), cut.crowdHistory(), method)
		require.Equal(t, whole.crowdsAt(time.Time{}), cut.crowdsAt(time.Time{}), method)
	}
}

func TestStoredSnapshotsAreThoseFoundWithoutADatabase(t *testing.T) {
	t.Parallel()
	g, messages := newGraph(t), generatedMessages(300)
	report := g.importMessages(messages, rrwd.ImportOptions{})
	require.Equal(t, rrwd.EventClock, report.Settings.Clock)
	var snapshots int64
	for want, err := range rrwd.FindCrowds(rowsOf(messages), defaults) {
		require.NoError(t, err)
		for _, c := range want.Crowds {
			slices.SortFunc(c.Members, func(a, b rrwd.CrowdMember) int { return cmp.Compare(a.Author, b.Author) })
		}
		got, err := g.Crowds(background, rrwd.CrowdFilter{At: want.At.Add(time.Minute)})
		require.NoError(t, err)
		for i := range min(len(got.Crowds), len(want.Crowds)) {
			assert.NotEmpty(t, got.Crowds[i].Messages)
			got.Crowds[i].Messages = want.Crowds[i].Messages // only those of the peak are stored
		}
		require.Equal(t, want, got)
		snapshots++
	}
	assert.Equal(t, snapshots, report.Crowds.Snapshots)
	assert.Greater(t, snapshots, int64(8))
}

func TestCrowdIDsSurviveJoinsAndLeavesAndAreNeverReused(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "active_for=1h", "profile_half_life=1m")
	g.post(slices.Concat(
		said(0, "a: flood", "b: flood", "c: flood", "x: derby", "y: derby"),
		said(1, "a: flood", "b: flood", "c: flood", "d: flood", "x: derby", "y: derby"),
		said(2, "b: flood", "c: flood", "d: flood", "x: derby", "y: derby"),
		said(3, "b: quake", "c: quake", "d: quake", "x: quake", "y: quake"),
		said(4, "b: storm", "c: storm", "d: storm", "x: cup", "y: cup"),
		said(100, "z: hello"),
	)...)
	for hour, want := range [][]string{
		{"1: a b c", "2: x y"}, {"1: a b c d", "2: x y"}, {"1: b c d", "2: x y"}, {"1: b c d x y"}, {"1: b c d", "3: x y"}, nil,
	} {
		assert.Equal(t, want, g.crowdsAt(atHour(hour+1)), "hour %d", hour+1)
	}
	assert.Equal(t, []string{"1 born", "2 born", "2 merged 1", "3 split 1", "1 ended", "3 ended"},
		column[string](g, "SELECT concat_ws(' ', crowd, event, other) FROM rrwd.crowd_events ORDER BY snapshot_at, crowd"))
	assert.Equal(t, 6, value[int](g, "SELECT count(*) FROM rrwd.crowd_snapshots"), "none while nobody is active")

	life, err := g.CrowdLife(background, 1)
	require.NoError(t, err)
	assert.Equal(t, []int{3, 5, 5, 4}, []int{life.Size, life.PeakSize, len(life.Stages), len(life.Events)})
	assert.Equal(t, []string{"storm"}, life.Terms)
	stats, err := g.CrowdStats(background)
	require.NoError(t, err)
	assert.Equal(t, []rrwd.CrowdBand{{From: 2, To: 4, Crowds: 2, MeanLifespan: time.Hour}, {From: 4, To: 8, Crowds: 1, MeanLifespan: 4 * time.Hour}}, stats.BySize)

	require.NoError(t, g.ClearAllTables(background))
	require.Empty(t, g.crowdHistory())
	g.post(slices.Concat(said(0, "a: flood", "b: flood"), said(1, "z: hello"))...)
	assert.Equal(t, []string{"4: a b"}, g.crowdsAt(atHour(1)))
}

func TestPreviewNamesNothingAndWaitsOutItsPause(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.post(said(0, "a: flood", "b: flood")...)
	assert.Equal(t, []string{"0: a b"}, g.crowdsAt(time.Time{}))
	assert.Equal(t, 2, value[int](g, "SELECT count(*) FROM rrwd.current_crowds WHERE crowd IS NULL AND size = 2"))
	assert.Empty(t, g.crowdHistory())

	const versions = "SELECT author || xmin FROM rrwd.active_messages WHERE author < 'c' ORDER BY author"
	before := column[string](g, versions)
	g.lengthenPause()
	g.post(said(0, "c: flood")...)
	assert.Equal(t, []string{"0: a b"}, g.crowdsAt(time.Time{}))
	assert.Zero(t, g.status().Queued)
	g.letAMinutePass()
	g.update()
	assert.Equal(t, []string{"0: a b c"}, g.crowdsAt(time.Time{}))
	assert.Equal(t, before, column[string](g, versions), "other messages are not rewritten")

	g.post(said(1, "z: hello")...)
	assert.Equal(t, []string{"1: a b c"}, g.crowdsAt(time.Time{}))
}

func TestCrowdsOnTheWallClock(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.update()
	g.exec(`SELECT rrwd.add_message(1, 'flood', now() - interval '30 hours', 7), rrwd.add_message('b', 'flood', now() - interval '30 hours', '8'),
		rrwd.add_message('c', 'derby', now() + interval '20 hours'), rrwd.add_message('d', body => 'derby', id => 9), rrwd.add_message('e', NULL, NULL)`)
	assert.EqualValues(t, 25, g.update().Crowds.Snapshots)
	assert.Equal(t, []string{"0: c d"}, g.crowdsAt(time.Time{}))
	assert.Equal(t, []string{"1 7", "b 8"}, column[string](g, "SELECT DISTINCT author || ' ' || message_id FROM rrwd.crowd_members ORDER BY 1"))
}

func TestChangingTheMethodKeepsProfilesAndWalks(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.apply("a-b:1")
	g.post(said(0, "a: flood river dam", "b: flood river dam", "c: derby", "d: derby")...)
	for _, method := range []rrwd.CrowdMethod{rrwd.CDACrowds, rrwd.ExactCrowds, rrwd.NearestCrowds} {
		settings := g.status().Settings
		settings.CrowdMethod, settings.Keywords = method, "flood"
		assert.False(t, g.configure(settings).update().Rebuilt)
		assert.Equal(t, []string{"0: a b"}, g.crowdsAt(time.Time{}), method)
	}
}

func TestKeepSnapshots(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "active_for=2h")
	g.post(slices.Concat(said(0, "a: flood", "b: flood"), said(8, "c: derby", "d: derby"), said(10, "z: hello"))...)
	keep := func(s *rrwd.Settings) error { return s.Set("keep_snapshots", "30m") }
	require.ErrorIs(t, g.ChangeSettings(background, keep), rrwd.ErrWouldDiscard)
	require.NoError(t, g.with(rrwd.Options{Discard: true}).ChangeSettings(background, keep))
	g.update()
	assert.Equal(t, []int64{2}, column[int64](g, "SELECT crowd FROM rrwd.crowds"))
	assert.Equal(t, 1, value[int](g, "SELECT count(*) FROM rrwd.crowd_snapshots"))
	assert.Zero(t, value[int](g, "SELECT count(*) FROM rrwd.crowd_events"))
	_, err := g.CrowdLife(background, 1)
	require.ErrorIs(t, err, rrwd.ErrUnknownCrowd)
}

func TestTimelineGoesBackPastAQuietSpell(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "active_for=2h")
	g.post(slices.Concat(said(0, "a: flood", "b: flood"), said(100, "c: derby", "d: derby"), said(101, "z: hello"))...)
	timeline, err := g.CrowdTimeline(background, atHour(100), 6*time.Hour, 10)
	require.NoError(t, err)
	require.Len(t, timeline.Crowds, 1)
	assert.Equal(t, []string{"flood"}, timeline.Crowds[0].Terms)
}
