package e2e_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

// A feedReader keeps a copy of the members and levels of all clusters, as an application would.
type feedReader struct {
	cursor int64
	levels map[[2]string]int
}

// catchUp replays the feed and checks the copy. It reports false if it had to start afresh.
func (f *feedReader) catchUp(g graph) (replayed bool) {
	g.t.Helper()
	status, want := g.status(), make(map[[2]string]int)
	for _, m := range g.clusters() {
		want[[2]string{m.Vertex, m.Key}] = m.Level
	}
	if replayed = f.levels != nil && f.cursor >= status.ChangesSince; replayed {
		var pair [2]string
		var was, is int
		rows, _ := sharedPool().Query(background, g.qualify(`SELECT vertex, member, coalesce(old_level, -1), coalesce(new_level, -1)
			FROM rrwd.cluster_changes WHERE update_id > $1 ORDER BY update_id`), f.cursor)
		_, err := pgx.ForEachRow(rows, []any{&pair[0], &pair[1], &was, &is}, func() error {
			if level, member := f.levels[pair]; was == is || member != (was >= 0) || member && level != was {
				return fmt.Errorf("%v went from %d to %d, but the copy has %d (%v)", pair, was, is, level, member)
			}
			if f.levels[pair] = is; is < 0 {
				delete(f.levels, pair)
			}
			return nil
		})
		require.NoError(g.t, err)
		require.Equal(g.t, want, f.levels)
	}
	f.cursor, f.levels = status.UpdateID, want
	return replayed
}

func TestFeedNamesRemovedVerticesUntilItIsPruned(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	const feed = `SELECT concat_ws(' ', update_id, vertex, member, old_level, old_support, '>', new_level, new_support)
		FROM rrwd.cluster_changes ORDER BY 1`
	g.apply("a-b:1")
	g.update()
	g.apply("x-y:1")
	require.NoError(t, g.RemoveVertex(background, "b"))
	g.update()
	assert.Equal(t, []string{"2 x y > 5 20", "2 y x > 5 20", "3 a b 5 20 >", "3 b a 5 20 >"}, column[string](g, feed))
	assert.Equal(t, []bool{true, false, false}, column[bool](g, "SELECT rebuild FROM rrwd.updates ORDER BY update_id"))
	assert.EqualValues(t, 1, g.status().ChangesSince)

	shorten := func(s *rrwd.Settings) error { return s.Set("keep_changes", "1us") }
	require.ErrorIs(t, g.ChangeSettings(background, shorten), rrwd.ErrWouldDiscard)
	require.NoError(t, g.with(rrwd.Options{Discard: true}).ChangeSettings(background, shorten))
	assert.False(t, g.update().Rebuilt)
	assert.Empty(t, column[string](g, feed))
	assert.EqualValues(t, 3, g.status().ChangesSince)
	assert.Zero(t, value[int](g, "SELECT count(*) FROM rrwd.vertex_keys WHERE key = 'b'"))
}

func TestFeedThatIsOffHoldsNothingAndStartsAgain(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	stale := g.status().UpdateID
	g.apply("b-c:2")
	off := defaults
	off.Feed = false
	require.ErrorIs(t, g.ChangeSettings(background, func(s *rrwd.Settings) error { return s.Set("feed", "false") }), rrwd.ErrWouldDiscard)
	g.discarding().configure(off)
	require.NoError(t, g.RemoveVertex(background, "a"))
	assert.False(t, g.apply("c-d:3").Rebuilt)
	g.verify()
	for _, table := range []string{"packed_changes", "packed_activity", "update_log", "vertex_keys WHERE key = 'a'"} {
		assert.Zero(t, value[int](g, "SELECT count(*) FROM rrwd."+table), table)
	}

	cursor := g.status().UpdateID
	firstError := func(cursor int64) error {
		for _, err := range g.ChangesAfter(background, cursor) {
			return err
		}
		return nil
	}
	require.ErrorIs(t, firstError(cursor), rrwd.ErrFeedOff)
	_, err := g.Trend(background, "c", "d")
	require.ErrorIs(t, err, rrwd.ErrFeedOff)
	_, err = g.Digest(background, rrwd.DigestOptions{})
	require.ErrorIs(t, err, rrwd.ErrFeedOff)
	for _, read := range []string{"cluster_changes", "changes_after(0)"} {
		require.ErrorContains(t, g.try("SELECT * FROM rrwd."+read), "the change feed is off")
	}

	var reader feedReader
	reader.catchUp(g)
	g.configure(defaults).apply("d-e:4")
	assert.True(t, reader.catchUp(g))
	require.NoError(t, firstError(cursor))
	require.ErrorIs(t, firstError(stale), rrwd.ErrStaleCursor)
	digest, err := g.Digest(background, rrwd.DigestOptions{})
	require.NoError(t, err)
	assert.Equal(t, cursor, digest.After)
	assert.True(t, digest.Cut)
}
