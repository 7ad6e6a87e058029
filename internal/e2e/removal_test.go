package e2e_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// tablesWith returns the tables whose dump would have a word, as text or as bytes.
func (g graph) tablesWith(word string) []string {
	return slices.DeleteFunc(column[string](g, "SELECT tablename::text FROM pg_tables WHERE schemaname = $1", g.Schema()), func(table string) bool {
		return !value[bool](g, "SELECT EXISTS (SELECT FROM rrwd."+table+" t WHERE t::text ~* $1 OR t::text ~ encode(convert_to($1, 'UTF8'), 'hex'))", word)
	})
}

// numbered gives each message an id that names its author.
func numbered(messages ...[]rrwd.Message) []rrwd.Message {
	all := slices.Concat(messages...)
	for i := range all {
		all[i].ID = fmt.Sprint(all[i].Author, "-post", i)
	}
	return all
}

func TestRemovedAuthorsLeaveNoWordTextOrHashtag(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true", "keep_texts=true", "alert_size=3")
	g.post(numbered(
		said(0, "ana: #tea #cake", "ben: #tea #cake", "botone: #buycoins call 5550199", "bottwo: #buycoins call 5550199",
			"botthree: #buycoins call 5550199"),
		said(30, "botone: #tea #buycoins ring 5550123", "bottwo: #tea #buycoins ring 5550123 now", "botthree: #buycoins 5550123",
			"ana: #tea #cake @botone", "ben: #tea #cake @botone"),
		said(33, "cy: hello"),
	)...)
	cursor := g.status().UpdateID
	require.Contains(t, g.tablesWith("5550199"), "alert_log")
	words := []string{"botone", "bottwo", "botthree", "buycoins", "5550199", "5550123"}
	for _, word := range words {
		require.NotEmpty(t, g.tablesWith(word), word)
	}

	g.exec("SELECT rrwd.remove_author('botone'), rrwd.remove_author('bottwo'), rrwd.remove_author('botthree')")
	g.update()
	assert.Equal(t, []string{"#cake"}, column[string](g, "SELECT member FROM rrwd.related('#tea')"))
	assert.ElementsMatch(t, []string{"active_messages", "crowd_examples"}, g.tablesWith("botone"), "the texts of those who mentioned the author")
	g.set("keep_texts=false").update()
	for _, word := range words {
		assert.Empty(t, g.tablesWith(word), word)
	}
	assert.Greater(t, g.status().ChangesSince, cursor, "a copy of the clusters would keep the erased tag")
	g.verify()
}

func TestRemovingAnAuthorRewritesNoSnapshotOfOthers(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	for hour := 0; hour < 60; hour += 6 {
		g.post(said(hour, "a: flood", "b: flood", "regular: flood")...)
	}
	const versions = "SELECT xmin::text FROM rrwd.packed_snapshots UNION ALL SELECT xmin::text FROM rrwd.crowd_stays WHERE author <> 'regular' ORDER BY 1"
	before := column[string](g, versions)
	require.NoError(t, g.RemoveAuthor(background, "regular"))
	g.update()
	assert.Equal(t, before, column[string](g, versions))
	assert.Equal(t, []int{2}, column[int](g, "SELECT DISTINCT size FROM rrwd.crowd_history"))
	assert.Equal(t, 54, value[int](g, "SELECT count(*) FROM rrwd.crowd_history"))
}

func TestRemoveMessageTakesOnePostBack(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true", "keep_texts=true", "alert_size=3")
	g.post(numbered(
		said(0, "a: #flood #river", "b: #flood #river", "c: #derby #goal", "d: #derby #goal"),
		said(12, "a: #derby #cup oops5550199"),
		said(14, "z: hello"),
	)...)
	require.Equal(t, []string{"2: a c d"}, g.crowdsAt(time.Time{}))

	g.exec("SELECT rrwd.remove_message('a', 'a-post4'), rrwd.remove_message('b', 'a-post0'), rrwd.remove_message(7, 7)")
	g.update()
	assert.ElementsMatch(t, []string{"0: a b", "2: c d"}, g.crowdsAt(time.Time{}))
	assert.Equal(t, []string{"#derby", "#flood", "#goal", "#river"}, g.vertices())
	assert.Empty(t, g.tablesWith("oops5550199"))
	assert.Empty(t, g.tablesWith("a-post4"))

	edited := rrwd.Message{Author: "a", ID: "a-post4", At: atHour(12), Text: "#derby #goal"}
	assert.EqualValues(t, 2, g.post(edited, said(16, "z: hello")[0]).Counted, "its id is free again")
	require.ErrorIs(t, g.RemoveMessage(background, "a", ""), rrwd.ErrInvalid)
	g.verify()
}

func TestHashtagsOfARemovedMessageLastOnlyAsLongAsTheFeedHasThem(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true")
	g.post(numbered(said(0, "a: #flood #oops", "b: #flood", "c: #flood", "d: #flood #slip"))...)
	g.exec("SELECT rrwd.remove_message('a', 'a-post0'), rrwd.remove_message('b', 'b-post1'), rrwd.remove_message('d', 'd-post3')")
	g.post(said(1, "z: hello")...)
	assert.Equal(t, []string{"a", "c", "d"}, column[string](g, "SELECT author FROM rrwd.message_baskets ORDER BY 1"))

	g.exec("SELECT rrwd.remove_author('d')")
	g.update()
	assert.Empty(t, g.tablesWith("#slip"))

	g.discarding().set("feed=false").update()
	g.post(said(2, "z: hello")...)
	assert.Empty(t, g.tablesWith("#oops"))
}

func TestMutedAuthorsAreInNoCrowd(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true")
	g.exec("SELECT rrwd.mute_author('bot')")
	g.update()
	g.post(said(0, "a: flood", "b: flood", "bot: flood #buycoins")...)
	assert.Equal(t, []string{"0: a b"}, g.crowdsAt(time.Time{}))
	assert.Equal(t, []string{"bot"}, column[string](g, "SELECT author FROM rrwd.muted_authors"))
	assert.Empty(t, g.vertices())

	require.NoError(t, g.UnmuteAuthors(background, slices.Values([]string{"bot"})))
	g.update()
	assert.Equal(t, []string{"0: a b bot"}, g.crowdsAt(time.Time{}))
}

func TestCrowdMessagesKeepTextsOnlyIfAsked(t *testing.T) {
	t.Parallel()
	messages := numbered(said(0, "a: river flood", "b: river flood at the mill", "c: the flood ate my lunch", "d: river flood"), said(1, "z: hello"))
	const best = "SELECT concat_ws(' ', crowd, number, message_id, text) FROM rrwd.crowd_messages WHERE rank = 1"
	plain, keeping := newCrowdGraph(t), newCrowdGraph(t, "keep_texts=true")
	plain.post(messages...)
	keeping.post(messages...)
	assert.Equal(t, []string{"1 1 a-post0"}, column[string](plain, best))
	assert.Empty(t, plain.tablesWith("my lunch"))
	assert.Equal(t, []string{"1 1 a-post0 river flood"}, column[string](keeping, best))
	assert.Equal(t, []int{3}, column[int](plain, "SELECT texts FROM rrwd.crowds UNION SELECT texts FROM rrwd.current_crowds UNION SELECT texts FROM rrwd.crowd_history"))

	keeping.post(said(50, "z: hello")...)
	assert.Equal(t, []string{"1 a-post0 river flood"}, column[string](keeping, best), "an ended crowd keeps those of its peak")
}

func TestExplainAuthor(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t)
	g.post(said(0, "a: river flood cellar", "b: river flood bridge", "c: flood sandbags", "x: derby", "y: derby")...)
	why, err := g.ExplainAuthor(background, "a", 5)
	require.NoError(t, err)
	assert.Equal(t, []string{"flood", "river"}, slices.Sorted(slices.Values(why.Terms)))
	require.Len(t, why.Nearest, 2)
	assert.Equal(t, rrwd.NearAuthor{Author: "c", Cosine: why.Nearest[1].Cosine, SameCrowd: true, Terms: []string{"flood"}}, why.Nearest[1])

	why, err = g.ExplainAuthor(background, "nobody", 5)
	require.NoError(t, err)
	assert.Zero(t, why.Messages)
}

func TestReleasedProfilesBecomeMessages(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	g.restore("testdata/fixtures/1e48844/messages.sql.gz")
	authors := column[string](g, "SELECT key FROM rrwd.crowd_authors ORDER BY key")
	require.NoError(t, g.CreateDatabaseTables(background))
	require.NotEmpty(t, authors)
	assert.Equal(t, authors, column[string](g, `SELECT author FROM rrwd.active_messages WHERE terms <> '' ORDER BY author COLLATE "C"`))
	assert.Zero(t, value[int](g, `SELECT count(*) FROM rrwd.current_crowds AS c JOIN rrwd.active_messages AS m USING (author)
		WHERE NOT c.terms && string_to_array(m.terms, ' ') OR m.id <> coalesce(c.message_id, '') OR m.at NOT BETWEEN as_of - interval '1 day' AND as_of`))
}
