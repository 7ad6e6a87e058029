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
