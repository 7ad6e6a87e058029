package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// levelsOf is a copy of the members and levels of all clusters.
type levelsOf map[[2]string]int

func (l levelsOf) put(m rrwd.Membership) error {
	l[[2]string{m.Vertex, m.Key}] = m.Level
	return nil
}

func (l levelsOf) apply(c rrwd.ClusterChange) {
	pair := [2]string{c.Vertex, c.Member}
	if l[pair] = c.New.Level; !c.New.IsMember() {
		delete(l, pair)
	}
}

func (g graph) copyClusters() (levelsOf, int64) {
	levels := levelsOf{}
	cursor, err := g.CopyClusters(background, levels.put)
	require.NoError(g.t, err)
	return levels, cursor
}

func (g graph) feedError(cursor int64) error {
	for _, err := range g.ChangesAfter(background, cursor) {
		if err != nil {
			return err
		}
	}
	return nil
}

func (g graph) digest(options rrwd.DigestOptions) rrwd.Digest {
	digest, err := g.Digest(background, options)
	require.NoError(g.t, err)
	return digest
}

func TestPagesBringACopyUpToDate(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1 b-c:2")
	levels, cursor := g.copyClusters()
	g.exec("SELECT rrwd.add_edge(i, i + 1000, 1) FROM generate_series(1, 600) AS i")
	g.update()
	g.apply("a-b:0")
	g.apply("lone-lone:1")

	var pages []string
	for page, err := range g.ChangesAfter(background, cursor) {
		require.NoError(t, err)
		for _, change := range page.Changes {
			levels.apply(change)
		}
		pages = append(pages, fmt.Sprintf("update %d, cursor %d", page.Changes[0].UpdateID, page.Cursor))
	}
	assert.Equal(t, []string{"update 2, cursor 1", "update 2, cursor 2", "update 3, cursor 4"}, pages)
	want, _ := g.copyClusters()
	assert.Equal(t, want, levels)
}

func TestStaleCursors(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	g.apply("c-d:1")
	require.NoError(t, g.feedError(1))
	require.ErrorIs(t, g.feedError(0), rrwd.ErrStaleCursor)
	require.ErrorContains(t, g.feedError(0), "older than a rebuild")
	require.ErrorContains(t, g.feedError(3), "ahead of this graph")
	require.ErrorContains(t, g.try("SELECT rrwd.changes_after(NULL)"), "cursor is NULL")

	g.exec("UPDATE rrwd.update_log SET at = at - interval '31 days', logged_at = logged_at - interval '31 days'")
	g.apply("e-f:1")
	require.ErrorContains(t, g.try("SELECT rrwd.changes_after(1)"), "older than keep_changes")
	assert.Equal(t, 2, value[int](g, "SELECT count(*) FROM rrwd.changes_after(2)"))
	digest := g.digest(rrwd.DigestOptions{})
	assert.True(t, digest.Cut)
	assert.Len(t, digest.Changes, 1)

	require.NoError(t, g.ClearAllTables(background))
	require.ErrorIs(t, g.feedError(3), rrwd.ErrStaleCursor)
}

func TestFollowChanges(t *testing.T) {
	t.Parallel()
	for name, dsn := range map[string]func(testing.TB) string{
		"direct": func(testing.TB) string { return pgtest.DSN() }, "pooled": pgtest.Pooler,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t)
			c, err := rrwd.Open(background, dsn(t), rrwd.Options{Schema: g.Schema()})
			require.NoError(t, err)
			defer c.Close()
			g.apply("a-b:1")
			g.apply("c-d:1")
			ctx, cancel := context.WithTimeout(background, time.Minute)
			defer cancel()
			var cursors []int64
			var last error
			for page, err := range c.FollowChanges(ctx, 1, time.Millisecond) {
				switch cursors, last = append(cursors, page.Cursor), err; page.Cursor {
				case 2:
					g.apply("e-f:1")
				case 3:
					assert.EqualValues(t, 2, graph{c, t}.digest(rrwd.DigestOptions{}).Lasting)
					_, err := g.Init(background)
					require.NoError(t, err)
				}
			}
			assert.Equal(t, []int64{2, 3, 0}, cursors)
			require.ErrorIs(t, last, rrwd.ErrStaleCursor)

			cancel()
			for _, err := range c.FollowChanges(ctx, 4, 0) {
				last = err
			}
			require.ErrorIs(t, last, context.Canceled)
		})
	}
}

func TestWatchYieldsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	g.apply("c-d:1")
	var seen []string
	for digest, err := range g.WatchDigests(background, rrwd.DigestOptions{}, time.Millisecond) {
		require.NoError(t, err)
		require.Len(t, digest.Changes, 1)
		if seen = append(seen, min(digest.Changes[0].Vertex, digest.Changes[0].Member)); len(seen) == 2 {
			break
		}
		g.apply("e-f:1")
	}
	assert.Equal(t, []string{"c", "e"}, seen)
}

func TestFiltersOnTheFeedUseIndexes(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`INSERT INTO rrwd.update_log SELECT i, '2024-01-01'::timestamptz + i * interval '1 minute', false, 1, 1 FROM generate_series(1, 10000) i;
		INSERT INTO rrwd.vertex_keys (id, added_in, pinned, key) SELECT i, 1, false, i FROM generate_series(1, 20000) i;
		INSERT INTO rrwd.packed_changes SELECT i % 19997, i / 4, '' FROM generate_series(1, 40000) i`)
	g.exec("ANALYZE rrwd.update_log, rrwd.vertex_keys, rrwd.packed_changes")
	for _, filter := range []string{"update_id = 9", "update_id > 9995", "vertex = '7'", "at BETWEEN '2024-01-02' AND '2024-01-02 00:05'"} {
		plan := strings.Join(column[string](g, "EXPLAIN SELECT * FROM rrwd.cluster_changes WHERE "+filter), "\n")
		assert.NotContains(t, plan, "Seq Scan on packed_changes", filter)
		assert.NotContains(t, plan, "Seq Scan on vertex_keys", filter)
	}
}
