package e2e_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func (g graph) setMaxAge(age string) error {
	return g.ChangeSettings(background, func(s *rrwd.Settings) error { return s.Set("max_age", age) })
}

func TestReloadLogsWhatAnUpdateWould(t *testing.T) {
	t.Parallel()
	for _, table := range []rrwd.FollowedTable{orderLines, {Source: "k", Target: "item"}} {
		var logs [2][]string
		for i, then := range []string{"SELECT", "VACUUM FULL rrwd.t"} {
			g := newGraph(t)
			g.exec(`CREATE TABLE rrwd.t (k int, item int, UNIQUE (k, item));
				INSERT INTO rrwd.t VALUES (1, 2), (1, 3), (2, 3), (2, 4), (3, 2), (7, 8), (7, 9)`)
			g.follow(table)
			cursor := g.status().UpdateID
			g.exec("DELETE FROM rrwd.t WHERE k = 7; INSERT INTO rrwd.t VALUES (3, 4), (3, 5)")
			g.exec(then)
			assert.Equal(t, i == 1, g.update().Loaded)
			logs[i] = column[string](g, `SELECT to_jsonb(c) - 'at' #>> '{}' FROM rrwd.changes_after($1) AS c
				UNION ALL SELECT data::text FROM rrwd.packed_activity ORDER BY 1`, cursor)
			g.verify()

			cursor = g.status().UpdateID
			g.exec("TRUNCATE rrwd.t")
			g.update()
			assert.Positive(t, value[int](g, "SELECT count(*) FROM rrwd.changes_after($1)", cursor))
		}
		assert.NotEmpty(t, logs[0])
		assert.Equal(t, logs[0], logs[1])
	}
}

func TestReloadKeepsTheClockAndMakesNoBasketYounger(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`CREATE TABLE rrwd.t (k int, item text, at timestamptz);
		INSERT INTO rrwd.t VALUES (1, 'a', NULL), (1, 'b', NULL), (0, 'z', now() - interval '5 hours')`)
	_, err := g.Follow(background, g.located(timedLines), rrwd.FollowOptions{Settings: func(s *rrwd.Settings) error {
		s.Clock = rrwd.EventClock
		return s.Set("max_age", "2h")
	}})
	require.NoError(t, err)
	moveClock := func(ago string) {
		g.exec("UPDATE rrwd.t SET at = now() - $1::text::interval WHERE k = 0", ago)
		g.update()
	}
	reloadTo := func(edges string) {
		g.exec("VACUUM FULL rrwd.t")
		assert.True(t, g.updateTo(edges).Loaded)
		g.verify()
	}
	moveClock("4 hours")
	reloadTo("a-b:1 z-z:0")
	moveClock("150 minutes")
	newest := g.status().NewestEvent
	g.exec("DELETE FROM rrwd.t WHERE k = 0; INSERT INTO rrwd.t VALUES (2, 'c'), (2, 'd')")
	reloadTo("c-d:1")
	assert.Equal(t, newest, g.status().NewestEvent)
}

func TestLoadLocksTheTableOnlyWhileReading(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines()
	g.follow(orderLines)
	g.exec("INSERT INTO rrwd.t SELECT i / 2, i FROM generate_series(4, 3000) AS i UNION ALL VALUES (1, NULL::int)")
	tries := 0
	watched := g.with(rrwd.Options{Memory: 16 << 20, Progress: func(p rrwd.Progress) {
		if !strings.HasPrefix(p.Stage, "reading") {
			tries++
			assert.NoError(t, g.try("SET LOCAL lock_timeout = '2s'; DO 'BEGIN LOCK rrwd.t; END'"), p.Stage)
		}
	}})
	g.exec("VACUUM FULL rrwd.t")
	assert.True(t, watched.update().Loaded)
	g.exec("INSERT INTO rrwd.t VALUES (1, 'c')")
	_, err := watched.Init(background)
	require.NoError(t, err)
	assert.Positive(t, tries)
}

func TestMaxAgeNeedsATimeColumn(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines()
	require.NoError(t, g.setMaxAge("1h"))
	_, err := g.Follow(background, g.located(orderLines), rrwd.FollowOptions{})
	require.ErrorIs(t, err, rrwd.ErrInvalid)
	require.NoError(t, g.setMaxAge("off"))
	g.follow(orderLines)
	require.ErrorIs(t, g.setMaxAge("1h"), rrwd.ErrInvalid)
}

func TestRaisingMaxAgeBringsBasketsBack(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`CREATE TABLE rrwd.t (k int, item text, at timestamptz);
		INSERT INTO rrwd.t SELECT k, item, now() - k * interval '1 day' FROM generate_series(0, 2) AS k, unnest('{a,b}'::text[]) AS item`)
	require.NoError(t, g.setMaxAge("1h"))
	g.follow(timedLines)
	for _, step := range [][2]string{{"1h", "a-b:1"}, {"30h", "a-b:2"}, {"off", "a-b:3"}} {
		require.NoError(t, g.setMaxAge(step[0]))
		g.verify()
		g.updateTo(step[1])
	}
}

func TestRowIsUsedOnceItsTimeComes(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	const insert = "INSERT INTO rrwd.t SELECT $1, unnest('{a,b}'::text[]), now() + interval '24 hours 2 seconds'"
	g.exec("CREATE TABLE rrwd.t (k int, item text, at timestamptz); INSERT INTO rrwd.t VALUES (3, 'c', 'infinity')")
	g.exec(insert, 1)
	g.follow(timedLines)
	g.exec(insert, 2)
	g.update()
	time.Sleep(2 * time.Second)
	g.verify()
	assert.False(t, g.updateTo("a-b:2").Loaded)
	assert.EqualValues(t, 1, g.status().UnusableRows)
	assert.Zero(t, g.update().Changes)
}

func TestChangedEnumsAndFunctionsAreFollowed(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	const define = "CREATE OR REPLACE FUNCTION rrwd.wanted(k int) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN k < "
	g.exec(define + `2; CREATE TYPE rrwd.letter AS ENUM ('a', 'b'); CREATE DOMAIN rrwd.item AS rrwd.letter;
		CREATE TABLE rrwd.t (k int, item rrwd.item); INSERT INTO rrwd.t VALUES (1, 'a'), (1, 'b'), (2, 'a'), (2, 'b')`)
	g.follow(rrwd.FollowedTable{Basket: "k", Item: "item", Where: "rrwd.wanted(k)"})
	g.exec("ALTER TYPE rrwd.letter RENAME VALUE 'b' TO 'c'")
	g.updateTo("a-c:1")
	g.exec(define + "3")
	g.updateTo("a-c:2")
	assert.False(t, g.update().Loaded)
}

func TestVerifyComparesWithTheTable(t *testing.T) {
	t.Parallel()
	for _, table := range []rrwd.FollowedTable{orderLines, {Source: "k", Target: "item"}} {
		for _, missed := range []string{"INSERT INTO rrwd.t VALUES (1, 1)", "DELETE FROM rrwd.t WHERE item = 3", "UPDATE rrwd.t SET k = 4"} {
			g := newGraph(t)
			g.exec("CREATE TABLE rrwd.t (k int, item int, UNIQUE (k, item)); INSERT INTO rrwd.t VALUES (5, 2), (5, 3)")
			g.follow(table)
			g.exec(missed)
			g.verify() // noted writes are no difference
			g.exec("DELETE FROM rrwd.follow_notes")
			v, err := g.Verify(background)
			require.NoError(t, err)
			assert.Contains(t, strings.Join(v.Differences, ""), "differ from the table", missed)
		}
	}
}
