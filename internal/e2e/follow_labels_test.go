package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd"
)

func (g graph) followLabels(table string, replace bool) (int64, error) {
	return g.FollowLabels(background, rrwd.FollowedLabels{Table: g.qualify("rrwd." + table), Key: "k", Label: "name"}, replace)
}

func TestAnyHistoryOfAFollowedTableOfLabelsEqualsIt(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	rapid.Check(t, func(t *rapid.T) {
		g.t = t
		g.exec("DROP TABLE IF EXISTS rrwd.t CASCADE") // following has to mend this, and replace the last table's labels
		const name = "('{Tent, Stove, Mat, Tent, Süß, Map, Axe, \"\", NULL}'::text[])[1 + #]"
		const insert = "INSERT INTO rrwd.t (k, name) SELECT DISTINCT k, " + name + ` FROM unnest(ARRAY[?, ?]::int[]) AS k
			ON CONFLICT (k) DO UPDATE SET name = excluded.name`
		h := &tableHistory{history{graph: g, rt: t}, []string{
			insert, insert, insert, insert,
			"UPDATE rrwd.t SET k = (SELECT max(k) + 1 FROM rrwd.t) WHERE k = ?",
		}}
		h.create("k integer", "name text")
		h.exec("CREATE UNIQUE INDEX ON rrwd.t (k)")
		h.write()
		_, err := h.followLabels("t", true)
		require.NoError(t, err)
		for range 3 {
			h.write()
			h.exec("SELECT rrwd.remove_vertex(1)") // the table keeps its label
			h.update()
			require.Equal(t, value[string](h.graph,
				`SELECT coalesce(string_agg(k || '=' || name, ' ' ORDER BY k::text COLLATE "C"), '') FROM rrwd.t WHERE name <> ''`), h.labels())
		}
		require.Zero(t, h.status().Queued)
		h.verify()
	})
}

func TestFollowedLabelsRefuseOthersUntilUnfollow(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withShop()
	g.exec("ALTER TABLE rrwd.products ADD name text, ADD k int; UPDATE rrwd.products SET k = id, name = 'Tent' WHERE id = 1")
	_, err := g.followLabels("products", false)
	require.ErrorContains(t, err, "CREATE UNIQUE INDEX")
	g.exec("CREATE UNIQUE INDEX ON rrwd.products (k); SELECT rrwd.set_label(9, 'Mine')")
	_, err = g.followLabels("products", false)
	require.ErrorIs(t, err, rrwd.ErrNotEmpty)
	count, err := g.followLabels("products", true)
	require.NoError(t, err)
	assert.EqualValues(t, 1, count)

	g.follow(retailLines) // the products now have two sets of triggers
	require.ErrorContains(t, g.try("SELECT rrwd.set_label(1, NULL)"), "follows a table of labels")
	require.NoError(t, g.ClearAllTables(background))
	g.exec("UPDATE rrwd.products SET k = id, name = 'Postage', fee = false WHERE id = 5")
	g.verify()
	g.updateTo("1-2:1 1-5:1 2-5:1")
	assert.Equal(t, "1=Tent 5=Postage", g.labels())

	g.exec("UPDATE rrwd.products SET name = repeat('é', 600) WHERE id = 5; DELETE FROM rrwd.follow_label_notes")
	v, err := g.Verify(background)
	require.NoError(t, err)
	require.Len(t, v.Differences, 1)
	assert.Contains(t, v.Differences[0], "labels that differ")
	g.exec("VACUUM FULL rrwd.products")
	g.update()
	assert.Equal(t, 256, value[int](g, "SELECT length(label) FROM rrwd.labels WHERE vertex = '5'"))

	followed, err := g.UnfollowLabels(background)
	require.NoError(t, err)
	assert.True(t, followed)
	g.exec("SELECT rrwd.set_label(5, NULL); UPDATE rrwd.products SET name = 'Unseen', fee = id = 5")
	g.updateTo("1-2:1")
	assert.Equal(t, "1=Tent", g.labels())
	assert.Nil(t, g.status().Followed.Labels)
}
