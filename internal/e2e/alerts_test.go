package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/alert"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// chorus returns one text from each of n authors, whose names and message ids are a prefix and a number.
func chorus(hour int, prefix string, n int, text string) (messages []rrwd.Message) {
	for i := range n {
		name := fmt.Sprintf("%s%02d", prefix, i)
		messages = append(messages, rrwd.Message{Author: name, ID: "id-" + name, Text: text, At: atHour(hour).Add(time.Duration(i+1) * time.Second)})
	}
	return messages
}

func (g graph) alertsAfter(cursor int64) rrwd.AlertPage {
	g.t.Helper()
	page, err := g.AlertsAfter(background, cursor, rrwd.MaxPageAlerts)
	require.NoError(g.t, err)
	return page
}

// alerts returns the feed as "kind size terms", with the terms sorted.
func (g graph) alerts() (lines []string) {
	for _, a := range g.alertsAfter(0).Alerts {
		lines = append(lines, fmt.Sprint(a.Kind, " ", a.Size, " ", strings.Join(slices.Sorted(slices.Values(a.Terms)), " ")))
	}
	return lines
}

func TestACrowdIsReportedFromItsPreviewAndOnlyOnce(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.post(slices.Concat(chorus(0, "a", 20, "river flood"), chorus(0, "b", 3, "derby goal"))...)
	require.Equal(t, []string{"new_crowd 20 flood river"}, g.alerts())
	assert.Zero(t, g.alertsAfter(0).Alerts[0].Crowd)

	g.post(chorus(1, "c", 5, "river flood")...)
	g.post(chorus(2, "d", 5, "river flood")...)
	require.Equal(t, []string{"new_crowd 20 flood river"}, g.alerts())
	assert.EqualValues(t, 1, g.alertsAfter(0).Alerts[0].Crowd, "a snapshot has named it")

	g.post(chorus(3, "e", 90, "river flood")...)
	assert.Equal(t, []string{"new_crowd 20 flood river", "growing_crowd 120 flood river"}, g.alerts())
}

func TestAuthorsOfAReportedCrowdAreNewsAgainOnlyOnceTheyPost(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.post(chorus(0, "a", 20, "river flood")...)
	g.exec("UPDATE rrwd.alert_state SET memory = '{}'") // as if the crowd had other terms and another id
	g.post(said(1, "z: hello")...)
	require.Len(t, g.alerts(), 1)

	var messages []rrwd.Message
	for _, m := range chorus(12, "a", 20, "power cut") {
		m.ID = ""
		messages = append(messages, m)
	}
	g.post(messages...)
	assert.Equal(t, []string{"new_crowd 20 flood river", "new_crowd 20 cut power"}, g.alerts())
}

func TestAlertCursorSaysWhatItMissed(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.post(slices.Concat(chorus(0, "a", 22, "river flood"), chorus(0, "b", 21, "derby goal"), chorus(0, "c", 20, "power cut"))...)
	first, err := g.AlertsAfter(background, 0, 2)
	require.NoError(t, err)
	assert.Len(t, first.Alerts, 2)
	assert.Equal(t, []int64{2, 0}, []int64{first.Cursor, first.Missed})
	assert.EqualValues(t, 3, g.alertsAfter(first.Cursor).Alerts[0].ID)
	_, err = g.AlertsAfter(background, 4, 1)
	assert.ErrorIs(t, err, rrwd.ErrStaleCursor)

	g.exec("UPDATE rrwd.alert_log SET raised_at = now() - interval '31 days' WHERE id = 1")
	g.update()
	assert.EqualValues(t, 1, g.alertsAfter(0).Missed)

	require.NoError(t, g.ClearAllTables(background))
	assert.Equal(t, rrwd.AlertPage{Alerts: []rrwd.Alert{}, Cursor: 3, Missed: 1}, g.alertsAfter(2))
	g.post(chorus(0, "a", 20, "river flood")...)
	assert.EqualValues(t, 4, g.alertsAfter(3).Alerts[0].ID, "a clear forgets what was reported, and ids go on")
}

func TestAlertsKeepNothingOfARemovedAuthor(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true")
	messages := chorus(0, "a", 20, "@mayor #flood #bridge")
	for i := range 40 {
		messages = append(messages, rrwd.Message{Author: "a00", ID: fmt.Sprint("id-a00-", i), Text: "#call5550100", At: atHour(0)})
	}
	g.post(messages...)
	require.Contains(t, g.alerts(), "new_tie 20 #bridge #flood")
	const stored = `SELECT concat((SELECT json_agg(l) FROM rrwd.alert_log l), (SELECT json_agg(s) FROM rrwd.alert_state s))`
	assert.NotRegexp(t, `mayor|5550100|"a\d\d"`, value[string](g, stored), "no name, and no tag that only one author used")
	require.Contains(t, value[string](g, stored), "id-a00")

	g.exec("SELECT rrwd.remove_author('a00')")
	g.update()
	after := value[string](g, stored) + value[string](g, "SELECT json_agg(p)::text FROM rrwd.alert_posts p")
	assert.NotRegexp(t, fmt.Sprint("a00|5550100|", alert.AuthorOf("a00")), after)
	require.Contains(t, value[string](g, stored), "id-a01")

	g.exec("SELECT rrwd.remove_message('a01', 'id-a01'::text), rrwd.remove_message('a02', 'another'::text)")
	g.letAMinutePass()
	g.update()
	assert.NotContains(t, value[string](g, stored), "id-a01")
	assert.Contains(t, value[string](g, stored), "id-a02")
	assert.Equal(t, 18, value[int](g, "SELECT count(*) FROM rrwd.alert_posts"))
}

func TestUpdateAnnouncesItsAlerts(t *testing.T) {
	t.Parallel()
	if pgtest.IsPooled() {
		t.Skip("LISTEN does not work behind a pooler")
	}
	g := newCrowdGraph(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	listener, err := pgx.Connect(ctx, pgtest.DSN())
	require.NoError(t, err)
	defer listener.Close(ctx)
	_, err = listener.Exec(ctx, "LISTEN "+rrwd.AlertChannel)
	require.NoError(t, err)
	g.post(chorus(0, "a", 20, "river flood")...)
	for {
		notice, err := listener.WaitForNotification(ctx)
		require.NoError(t, err)
		if strings.Contains(notice.Payload, `"`+g.Schema()+`"`) { // other tests share the channel
			assert.JSONEq(t, fmt.Sprintf(`{"schema": %q, "alert_id": 1}`, g.Schema()), notice.Payload)
			return
		}
	}
}

func TestImportOfALongHistoryReportsItsLastWeek(t *testing.T) {
	t.Parallel()
	messages := slices.Concat(chorus(0, "a", 20, "river flood"), chorus(200, "b", 20, "derby goal"))
	g, silent := newCrowdGraph(t), newCrowdGraph(t, "alert_size=0")
	g.importMessages(messages, rrwd.ImportOptions{})
	silent.importMessages(messages, rrwd.ImportOptions{})
	assert.Equal(t, []string{"new_crowd 20 derby goal"}, g.alerts())
	assert.Empty(t, silent.alerts())
}

func TestBasketsRaiseAlertsOnlyIfTheyExpire(t *testing.T) {
	t.Parallel()
	for setting, want := range map[string][]string{"max_age=off": nil, "max_age=24h": {"new_tie 20 pegs tent"}} {
		g := newCrowdGraph(t, setting)
		g.exec("SELECT rrwd.add_basket(i, ARRAY['tent', 'pegs'], $1) FROM generate_series(1, 20) AS i", atHour(0))
		g.update()
		assert.Equal(t, want, g.alerts(), setting)
	}
}

// With a heartbeat of an hour, only the end of the pause can start the update that shows the messages.
func TestRunComesBackForWhatAPauseHasPutOff(t *testing.T) {
	t.Parallel()
	for table, release := range map[string]string{"crowd_state": "preview_pause = '0'", "alert_state": "tags_next = now()"} {
		g := newCrowdGraph(t, "hashtags=true")
		g.post(said(0, "z: #hello")...)
		g.exec("UPDATE rrwd.crowd_state SET preview_pause = '1 hour'")
		g.exec("UPDATE rrwd.alert_state SET tags_next = now() + interval '1 hour'")
		g.post(chorus(0, "a", 20, "#river #flood")...)
		require.Empty(t, g.alerts())
		g.run(time.Hour)
		g.exec("UPDATE rrwd." + table + " SET " + release)
		soon(t, func() bool { return len(g.alerts()) == 1 })
	}
}

func TestCrowdsByGrowth(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.post(slices.Concat(chorus(0, "a", 9, "river flood"), chorus(0, "b", 2, "derby goal"), chorus(2, "c", 4, "derby goal"), chorus(2, "d", 3, "power cut"))...)
	snapshot, err := g.Crowds(background, rrwd.CrowdFilter{ByGrowth: true})
	require.NoError(t, err)
	var growthsAndSizes [][2]int
	for _, c := range snapshot.Crowds {
		growthsAndSizes = append(growthsAndSizes, [2]int{c.Growth, len(c.Members)})
	}
	assert.Equal(t, [][2]int{{4, 6}, {3, 3}, {0, 9}}, growthsAndSizes)
}

func TestEditedMessagesCountForAlertsAboutTags(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true")
	g.post(chorus(0, "a", 2, "#typo")...)
	g.exec(`SELECT rrwd.add_message('a02', '#typo', $1, 'id-a02'::text)`, atHour(0))
	g.exec(`SELECT rrwd.remove_message(a, 'id-' || a), rrwd.add_message(a, '#flood', $1, 'id-' || a) FROM unnest('{a01,a02}'::text[]) AS a`, atHour(0))
	g.update()
	assert.Equal(t, []string{"id-a00 {#typo}", "id-a01 {#flood}", "id-a02 {#flood}"},
		column[string](g, "SELECT concat_ws(' ', message_id, tags) FROM rrwd.alert_posts ORDER BY 1"))
}
