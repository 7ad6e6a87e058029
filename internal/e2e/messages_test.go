package e2e_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestUnstorableMessageIsCleanedAndKept(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	for _, key := range []string{"", "a\x00", "\xff", strings.Repeat("x", 4000)} {
		require.ErrorIs(t, g.AddMessage(background, rrwd.Message{Author: key}), rrwd.ErrInvalid)
		require.ErrorIs(t, g.RemoveAuthor(background, key), rrwd.ErrInvalid)
	}
	require.ErrorIs(t, g.AddMessage(background, rrwd.Message{Author: "a", ID: "\xff"}), rrwd.ErrInvalid)
	require.ErrorContains(t, g.try("SELECT rrwd.add_message('', 'flood')"), "a key must have")
	for _, m := range said(0, "a: flood\x00river", "b: \xffflood", "c: flood "+strings.Repeat("é", 100_000)) {
		require.NoError(t, g.AddMessage(background, m))
	}
	g.update()
	assert.Equal(t, []string{"0: a b c"}, g.crowdsAt(time.Time{}))
}

func TestNothingToSay(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	counts := g.post(said(0, "a: ", "b: ", "c: the and", "d: the and", "e: 😀", "f: 😀", "g: https://example.org", "h: https://example.org")...)
	assert.Equal(t, rrwd.CrowdCounts{Empty: 8}, counts)
	assert.Empty(t, g.crowdsAt(time.Time{}))
}

func TestMessagesCannotPoisonTheClock(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "profile_half_life=1m", "term_half_life=1m")
	require.ErrorIs(t, g.AddMessage(background, rrwd.Message{Author: "a", At: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}), rrwd.ErrInvalid)
	require.ErrorContains(t, g.try("SELECT rrwd.add_message('a', 'flood', '9999-01-01')"), "a day ahead")
	ancient := []rrwd.Message{{Author: "old", Text: "flood", At: time.Unix(0, 0)}}
	counts := g.post(slices.Concat(ancient, said(0, "a: derby", "b: cup"), ancient, said(20, "a: flood", "b: flood"), said(0, "a: derby"))...)
	assert.EqualValues(t, 1, counts.TooLate)
	assert.Equal(t, []string{"0: a b"}, g.crowdsAt(time.Time{}))
}

func TestResendChangesNothing(t *testing.T) {
	t.Parallel()
	messages := said(0, "a: #flood #dam", "b: #Flood #DAM river", "a: #derby")
	for i := range messages {
		messages[i].ID = string(rune('1' + i))
	}
	once, twice := newCrowdGraph(t, "hashtags=true"), newCrowdGraph(t, "hashtags=true")
	once.post(messages...)
	twice.post(messages...)
	assert.EqualValues(t, 3, twice.importMessages(messages, rrwd.ImportOptions{}).Crowds.Resent)
	for _, g := range []graph{once, twice} {
		g.post(said(1, "z: hello")...)
		assert.Equal(t, parseEdges("#dam-#flood:2 #flood-#dam:2"), g.edges())
		assert.Equal(t, []string{"3", "2"}, column[string](g, "SELECT message_id FROM rrwd.crowd_members ORDER BY author"))
	}
	assert.Equal(t, once.crowdHistory(), twice.crowdHistory())

	twice.importMessages(said(-100, "c: #cup #goal", "d: #cup"), rrwd.ImportOptions{Replace: true})
	assert.Equal(t, parseEdges("#cup-#goal:1 #goal-#cup:1"), twice.edges())
	assert.Equal(t, []string{"0: c d"}, twice.crowdsAt(time.Time{}))
	twice.verify()
}

func TestHashtagsDoNotJamAGraphOfEdges(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true")
	g.apply("a-b:1")
	assert.EqualValues(t, 1, g.post(said(0, "a: #flood #dam")...).Counted)
	assert.Equal(t, []string{"a", "b"}, g.vertices())

	g.configure(defaults)
	require.ErrorContains(t, g.ChangeSettings(background, func(s *rrwd.Settings) error { return s.Set("hashtags", "true") }), "fed by edges")
}

func TestRemoveAuthorLeavesNoTrace(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.post(slices.Concat(
		said(0, "Zelda: flood", "b: flood", "x: derby", "y: derby"),
		said(1, "c: flood", "Zelda: flood"),
		said(2, "z: hello"),
	)...)
	g.post(said(2, "Zelda: waits in the inbox")...)
	g.exec("SELECT rrwd.remove_author('Zelda')")
	g.update()

	assert.Equal(t, []string{"2: x y"}, g.crowdsAt(atHour(1)), "one member is no crowd")
	assert.Equal(t, []string{"1: b c", "2: x y"}, g.crowdsAt(atHour(2)))
	assert.Equal(t, []string{"1: b c", "2: x y"}, g.crowdsAt(time.Time{}))
	assert.Equal(t, 2, value[int](g, "SELECT size FROM rrwd.crowds WHERE crowd = 1"))
	assert.Empty(t, g.tablesWith("zelda"))
}

func TestCrowdsNeedOnlyTheDocumentedRights(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	role, user := g.newRole("_crowds")
	g.exec("GRANT USAGE ON SCHEMA " + g.Schema() + " TO " + role + "; GRANT INSERT ON rrwd.delta TO " + role)
	for _, m := range slices.Concat(said(0, "a: flood", "b: flood"), said(1, "z: hello")) {
		require.NoError(t, user.AddMessage(background, m))
	}
	g.update()
	g.exec("GRANT SELECT ON ALL TABLES IN SCHEMA " + g.Schema() + " TO " + role)
	assert.Equal(t, []string{"1: a b"}, user.crowdsAt(atHour(1)))
	for _, block := range sqlBlocks(t, "../../docs/crowds.md") {
		g.exec(block)
	}
}

func TestHistoryOfMessagesKeepsItsClock(t *testing.T) {
	t.Parallel()
	timed, untimed := rrwd.Message{Author: "a", Text: "flood", At: someday}, rrwd.Message{Author: "b", Text: "flood"}
	g := newGraph(t)
	_, err := g.ImportMessages(background, rowsOf([]rrwd.Message{untimed, timed}), rrwd.ImportOptions{})
	require.ErrorContains(t, err, "row 2: invalid value: this message has a time")

	_, err = g.ImportMessages(background, rowsOf([]rrwd.Message{timed, untimed}), rrwd.ImportOptions{Queue: true})
	require.NoError(t, err)
	g.update()
	g.load(parseEdges("x-y:1"), rrwd.ImportOptions{Replace: true})
	require.NotNil(t, g.status().NewestEvent)
	assert.True(t, someday.Equal(*g.status().NewestEvent))
}

func TestRemovedAuthorNamesNoLaterCrowd(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`SELECT rrwd.add_message(a, '@ana bridge flooded') FROM unnest('{b,c}'::text[]) AS a;
		SELECT rrwd.add_message('other' || i, 'word' || i) FROM generate_series(1, 20) AS i`)
	g.update()
	const naming = "SELECT count(*) FROM rrwd.current_crowds AS c WHERE c::text LIKE '%@ana%'"
	require.Positive(t, value[int](g, naming))
	require.NoError(t, g.RemoveAuthor(background, "ana"))
	g.update()
	assert.Zero(t, value[int](g, naming))
}

func TestReplacingMessagesDropsOnlyAGraphThatHashtagsFed(t *testing.T) {
	t.Parallel()
	replaceWithHashtags := func(g graph, value string) {
		g.importMessages(said(1, "a: #cup #goal"), rrwd.ImportOptions{
			Replace: true, Settings: func(s *rrwd.Settings) error { return s.Set("hashtags", value) },
		})
		g.verify()
	}
	shop := newCrowdGraph(t)
	require.NoError(t, shop.AddBaskets(background, slices.Values([]rrwd.Basket{{ID: "1", Items: []string{"pegs", "tent"}, At: atHour(0)}})))
	shop.update()
	replaceWithHashtags(shop, "true")
	assert.ElementsMatch(t, []string{"#cup", "#goal", "pegs", "tent"}, shop.vertices())

	tags := newCrowdGraph(t, "hashtags=true")
	tags.post(said(0, "a: #flood #dam")...)
	replaceWithHashtags(tags, "false")
	assert.Empty(t, tags.vertices())
}

func TestACrowdOfRemovedAuthorsEnds(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.post(slices.Concat(said(0, "a: flood", "b: flood"), said(1, "a: flood"))...)
	require.NoError(t, g.RemoveAuthors(background, slices.Values([]string{"a", "b"})))
	g.update()
	g.post(said(4, "z: hello")...)
	assert.Equal(t, []string{"born", "ended"}, column[string](g, "SELECT event FROM rrwd.crowd_events WHERE crowd = 1 ORDER BY snapshot_at"))
}

func TestReplacedHashtagsGetCommunities(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true", "communities=true")
	g.post(said(0, "a: #flood #dam")...)
	g.importMessages(said(1, "a: #cup #goal", "b: #tea #jam"), rrwd.ImportOptions{Replace: true})
	assert.Equal(t, []int{2, 2}, column[int](g, "SELECT size FROM rrwd.community_sizes"))
}

func TestReplacingMessagesDropsOnlyTheirOwnBaskets(t *testing.T) {
	t.Parallel()
	replace, tagged := rrwd.ImportOptions{Replace: true}, said(0, "ana: #flood #river")
	g := newGraph(t).set("hashtags=true")
	g.exec("SELECT rrwd.add_basket('order', ARRAY['tent', 'stove'])")
	g.update()
	g.importMessages(tagged, replace)
	assert.Equal(t, []string{"#flood", "#river", "stove", "tent"}, g.vertices())

	_, err := g.ImportMessages(background, rowsOf(tagged), replace)
	require.ErrorIs(t, err, rrwd.ErrWouldDiscard)
	g.discarding().importMessages(tagged, replace)
	assert.Equal(t, []string{"#flood", "#river"}, g.vertices())

	g.exec("SELECT rrwd.add_basket('queued order', ARRAY['pegs'])")
	g.importMessages(said(0, "ana: #derby"), replace)
	assert.Equal(t, []string{"#derby", "pegs"}, g.vertices())
}
