package e2e_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd"
)

func (g graph) posts(where string) rrwd.FollowedMessages {
	return rrwd.FollowedMessages{Table: g.qualify("rrwd.t"), ID: "k", Author: "users.name", Text: "body", Time: "at", Where: where}
}

func (g graph) followMessages(table rrwd.FollowedMessages, replace bool) rrwd.FollowMessagesReport {
	g.t.Helper()
	report, err := g.FollowMessages(background, table, rrwd.FollowOptions{Replace: replace})
	require.NoError(g.t, err)
	return report
}

// presentCrowds describes the preview, without the ids of its crowds, which depend on the past.
func (g graph) presentCrowds() []string {
	g.letAMinutePass()
	g.update()
	return column[string](g, `SELECT (string_agg(author || '/' || message_id, ' ' ORDER BY author), terms, texts)::text FROM rrwd.current_crowds
		GROUP BY number, terms, texts UNION ALL SELECT (author, id, at, terms)::text FROM rrwd.active_messages ORDER BY 1`)
}

const forumUsers = `CREATE TABLE rrwd.users (id int PRIMARY KEY, name text, banned boolean);
	INSERT INTO rrwd.users SELECT id, name, false FROM unnest('{ana,ben,cleo,dev,eli,fay}'::text[]) WITH ORDINALITY AS u (name, id);`

// withForum makes the table t, in which ana and ben speak of a flood, and cleo and dev of a match.
func (g graph) withForum() graph {
	g.exec(forumUsers + `CREATE TABLE rrwd.t (k int PRIMARY KEY, who int REFERENCES rrwd.users, body text, at timestamptz, likes int);
		INSERT INTO rrwd.t SELECT n, n, CASE WHEN n < 3 THEN 'The river rises #flood #dam' ELSE 'What a striker #derby #rovers' END,
			timestamptz '2024-03-09 08:00Z' + n * interval '40 minutes' FROM generate_series(4, 1, -1) AS n`)
	return g
}

func TestAnyHistoryOfAFollowedTableOfMessagesEqualsAFreshFollow(t *testing.T) {
	t.Parallel()
	g, fresh := newCrowdGraph(t, "hashtags=true", "clock=wall"), newCrowdGraph(t, "hashtags=true", "clock=wall")
	crowded := 0
	rapid.Check(t, func(t *rapid.T) {
		g.t, fresh.t = t, t
		g.exec("DROP TABLE IF EXISTS rrwd.t, rrwd.users CASCADE")
		const body = `replace(('{river rises ~flood ~dam, river ~flood ~mill, ~flood river, striker ~derby ~rovers, striker scores ~derby,
			~derby ~flood, the, "", NULL}'::text[])[1 + #], '~', chr(35))`
		const at = "now() - ('{1, 2, 3, 2, 1, 3, 26, -30, NULL}'::int[])[1 + #] * interval '1 hour'"
		const insert = "INSERT INTO rrwd.t (k, who, body, at, score) SELECT DISTINCT k, 1 + (k + #) % 6, " + body + ", " + at + `, 3
			FROM unnest(ARRAY[?, ?, #, #]::int[]) AS k ON CONFLICT (k) DO UPDATE SET body = excluded.body`
		h := &tableHistory{history{graph: g, rt: t}, []string{
			insert, insert, insert, insert,
			"UPDATE rrwd.t SET who = nullif(?, 0) WHERE k = ?",
			"UPDATE rrwd.t SET at = " + at + " WHERE k IN (?, ?)",
			"UPDATE rrwd.t SET score = # WHERE k IN (?, ?, ?)",
			"UPDATE rrwd.t SET k = (SELECT max(k) + 1 FROM rrwd.t) WHERE k = ?",
			"UPDATE rrwd.users SET banned = NOT banned WHERE id = ?",
			"UPDATE rrwd.users SET name = name || 'x' WHERE id IN (?, ?)",
		}}
		h.create("k integer", "who integer", "body text", "at timestamptz", "score integer")
		h.exec(forumUsers + "CREATE UNIQUE INDEX ON rrwd.t (k); ALTER TABLE rrwd.t ADD FOREIGN KEY (who) REFERENCES rrwd.users")
		table := g.posts(rapid.SampledFrom([]string{"", "12 / score > 2 AND users.banned IS NOT TRUE AND score <> 1"}).Draw(t, "where"))
		h.write()
		g.followMessages(table, true)
		for range 3 {
			h.write()
			h.update()
		}
		fresh.followMessages(table, true)
		require.Equal(t, fresh.presentCrowds(), g.presentCrowds())
		require.Equal(t, fresh.edges(), g.edges())
		require.Equal(t, fresh.vertices(), g.vertices())
		require.Equal(t, fresh.status().UnusableRows, g.status().UnusableRows)
		require.Zero(t, g.status().Queued)
		crowded += len(g.crowdsAt(time.Time{}))
		g.verify()
	})
	assert.Positive(t, crowded)
}

func TestFollowedMessagesLoadAsAnImportDoes(t *testing.T) {
	t.Parallel()
	g, imported := newGraph(t).withForum(), newGraph(t)
	imported.importMessages(tableRows[rrwd.Message](g, "SELECT name, body, at, k::text FROM rrwd.t JOIN rrwd.users ON id = who"), rrwd.ImportOptions{})
	_, err := imported.FollowMessages(background, g.posts(""), rrwd.FollowOptions{})
	require.ErrorIs(t, err, rrwd.ErrNotEmpty)

	report := g.followMessages(g.posts(""), false)
	assert.EqualValues(t, 4, report.Messages)
	assert.Equal(t, rrwd.EventClock, report.Settings.Clock)
	require.NotEmpty(t, g.crowdHistory())
	assert.Equal(t, imported.crowdHistory(), g.crowdHistory())
	assert.Equal(t, imported.presentCrowds(), g.presentCrowds())

	g.exec("UPDATE rrwd.t SET likes = 1, body = body")
	assert.Zero(t, g.status().Queued)
	g.exec("VACUUM FULL rrwd.t")
	assert.Zero(t, g.update().Changes, "a reload applies only what differs")

	require.ErrorContains(t, g.try("SELECT rrwd.add_message('ana', 'Hello')"), "follows a table of messages")
	_, err = g.ImportMessages(background, rowsOf(said(0, "ana: Hello")), rrwd.ImportOptions{})
	require.ErrorContains(t, err, "unfollow it first")

	require.NoError(t, g.ChangeSettings(background, func(s *rrwd.Settings) error { return s.Set("hashtags", "true") }))
	g.updateTo("#dam-#flood:2 #derby-#rovers:2")
	require.NoError(t, g.ClearAllTables(background))
	g.updateTo("#dam-#flood:2 #derby-#rovers:2")

	g.exec("DELETE FROM rrwd.t WHERE k = 1")
	g.verify()
	g.exec("DELETE FROM rrwd.follow_message_notes")
	v, err := g.Verify(background)
	require.NoError(t, err)
	assert.Len(t, v.Differences, 1, "a missed delete")

	followed, err := g.UnfollowMessages(background)
	require.NoError(t, err)
	assert.True(t, followed)
	assert.EqualValues(t, 1, g.post(said(3, "eli: Hello river")...).Counted+value[int64](g, "SELECT waiting FROM rrwd.crowd_status"))
}

func TestRemovedAuthorDoesNotComeBackFromAFollowedTable(t *testing.T) {
	t.Parallel()
	g := newCrowdGraph(t, "hashtags=true").withForum()
	g.followMessages(g.posts("likes IS NULL"), false)
	tablesWith := func(word string) []string {
		return column[string](g, `SELECT relname::text FROM pg_class WHERE relnamespace = $1::regnamespace AND relkind = 'r'
			AND CASE WHEN relname NOT IN ('t', 'users') AND relnamespace = $1::regnamespace AND relkind = 'r'
				THEN query_to_xml('SELECT r::text FROM ' || oid::regclass || ' AS r', false, true, '')::text ~ $2 END`, g.Schema(), word)
	}
	require.NotEmpty(t, tablesWith("cleo"))
	assert.Empty(t, tablesWith("What a striker"))

	for _, statement := range []string{
		"INSERT INTO rrwd.t VALUES (5, 3, 'Call me #secret #derby', '2024-03-09 10:40Z'); SELECT rrwd.remove_author('cleo')",
		"UPDATE rrwd.t SET body = body || ' again', likes = 1 WHERE who = 3",
		"UPDATE rrwd.t SET likes = NULL",
		"VACUUM FULL rrwd.t",
		"UPDATE rrwd.t SET likes = 1 WHERE who = 3",
		"DELETE FROM rrwd.t WHERE who = 3",
	} {
		g.exec(statement)
		g.updateTo("#dam-#flood:2 #derby-#rovers:1")
		assert.Empty(t, tablesWith("cleo|secret"), statement)
		g.verify()
	}
	assert.Equal(t, 3, value[int](g, "SELECT count(*) FROM rrwd.follow_message_copies"))
}
