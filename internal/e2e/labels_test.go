package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
	"github.com/rrwd/rrwd/internal/seq"
)

func (g graph) labels() string {
	return value[string](g, `SELECT coalesce(string_agg(vertex || '=' || label, ' ' ORDER BY vertex COLLATE "C"), '') FROM rrwd.labels`)
}

func TestSetLabelNeedsNoUpdateAndNoVertex(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	g.exec("SELECT rrwd.set_label(7, 'Tent'), rrwd.set_label('8', 'Old'), rrwd.set_label($1::uuid, 'Stove')", id)
	g.exec("SELECT rrwd.set_label($1, $2)", "8", "Mat")
	assert.Equal(t, "7=Tent 8=Mat "+id+"=Stove", g.labels())
	g.exec("SELECT rrwd.set_label(7, NULL), rrwd.set_label(8, '')")
	assert.Equal(t, id+"=Stove", g.labels())
	assert.Zero(t, g.status().Queued)

	g.exec("SELECT rrwd.set_label(1, $1)", strings.Repeat("㌖", 341)) // NFKD makes six characters of each.
	require.ErrorContains(t, g.try("SELECT rrwd.set_label(1, repeat('x', 1025))"), "at most 1024 bytes")
	require.ErrorContains(t, g.try("SELECT rrwd.set_label('', 'x')"), "23514")
}

func TestWhatErasesLabels(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1 b-c:1 c-d:1")
	g.exec("SELECT rrwd.set_label(key, upper(key)) FROM unnest('{a,b,c,d,unsold}'::text[]) AS key")
	g.exec("SELECT rrwd.remove_vertex('a'), rrwd.remove_vertex('unsold'), rrwd.remove_vertex('b'), rrwd.set_label('b', 'Again')")
	g.update()
	assert.Equal(t, "b=Again c=C d=D", g.labels())

	g.exec("SELECT rrwd.remove_vertex('c')")
	g.load(parseEdges("x-y:1"), rrwd.ImportOptions{Replace: true})
	assert.Equal(t, "b=Again d=D", g.labels())

	require.NoError(t, g.ClearAllTables(background))
	assert.Empty(t, g.labels())
}

// label sets labels that are given as keys and names in turn.
func (g graph) label(pairs ...string) {
	var labels []rrwd.Label
	for pair := range slices.Chunk(pairs, 2) {
		labels = append(labels, rrwd.Label{Vertex: pair[0], Label: pair[1]})
	}
	require.NoError(g.t, g.SetLabels(background, slices.Values(labels)))
}

func (g graph) search(words string) string {
	matches, total, err := g.Search(background, words, 10)
	require.NoError(g.t, err, words)
	require.Len(g.t, matches, total, words)
	var keys []string
	for _, match := range matches {
		keys = append(keys, match.Vertex)
	}
	return strings.Join(keys, " ")
}

func TestLabelsAreSetAllOrNone(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.label("1", "Old", "2", "Mat", "1", "Tent", "3", "Gone")
	require.NoError(t, g.SetLabel(background, "3", ""))
	bad := slices.Values([]rrwd.Label{{Vertex: "1", Label: "New"}, {Vertex: "2", Label: "\xff"}})
	require.ErrorIs(t, g.SetLabels(background, bad), rrwd.ErrInvalid)
	require.ErrorIs(t, g.ImportLabels(background, seq.Infallible(bad), true), rrwd.ErrInvalid)
	labels, err := g.LabelsOf(background, []string{"1", "2", "3"})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"1": "Tent", "2": "Mat"}, labels)
}

// The server of the tests has the C locale, where PostgreSQL itself knows the cases of ASCII alone.
func TestSearch(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	const id = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
	require.NoError(t, g.AddVertices(background, slices.Values([]string{"#Red_Wine", "red_gone", "1", "4711", "Ärger", "?", id})))
	g.update()
	require.NoError(t, g.RemoveVertex(background, "red_gone"))
	g.update()
	g.label("1", "Tent, RED (2-man)", "2", "Red tent", "3", "Redwood", "ru", "Синий Чайник", "el", "ΚΑΦΈΣ", "de", "Große Crème",
		"tr", "İSTANBUL ılık", "ja", "赤いテント", "hy", "Թեյնիկ", "q", `O'Neil \ & !:*`)
	for words, want := range map[string]string{
		"tent red": "2 1", "RED": "2 #Red_Wine 1 3", "man te": "1", "ent": "", "red kayak": "",
		"чайник СИН": "ru", "καφες": "el", "creme GROSSE": "de", "ILIK istanbul": "tr", "テント": "ja", "ԹԵՅ": "hy",
		"wine": "#Red_Wine", "äRG": "Ärger", "47": "4711", "3 red": "3", "A0EEBC99-9C": id, "?": "?",
		`o'neil\ & !`: "q", "%": "", "' | '": "",
	} {
		assert.Equal(t, want, g.search(words), words)
	}
	matches, total, err := g.Search(background, "red", 1)
	require.NoError(t, err)
	assert.Equal(t, []rrwd.Label{{Vertex: "2", Label: "Red tent"}}, matches)
	assert.Equal(t, 4, total)
}

func TestSearchReadsOnlyItsMatches(t *testing.T) {
	t.Parallel()
	pgtest.SkipIfDistributed(t, "the workers read the keys")
	g := newGraph(t)
	g.exec("SELECT rrwd.add_vertex('key ' || i), rrwd.add_vertex(i), rrwd.set_label(i, 'Item x' || i) FROM generate_series(1000, 1999) AS i")
	g.update()
	tx, err := sharedPool().Begin(background)
	require.NoError(t, err)
	defer func() { require.NoError(t, tx.Rollback(background)) }()
	run := func(query string) (n int) {
		require.NoError(t, tx.QueryRow(background, strings.ReplaceAll(query, "rrwd", g.Schema())).Scan(&n))
		return n
	}
	const rowsRead = "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables WHERE schemaname = 'rrwd'"
	before := run(rowsRead)
	assert.Equal(t, 2, run("SELECT total FROM rrwd.search('1234', 1)"))
	assert.Equal(t, 10, run("SELECT total FROM rrwd.search('x123 item', 1)"))
	assert.Equal(t, 1, run("SELECT count(*) FROM rrwd.labels_like('ITEM X1234')"))
	assert.InDelta(t, 30, run(rowsRead)-before, 20)
}

func TestResolve(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	g.label("1", "a", "2", "Große\u00a0 Tasse", "3", "Mat", "4", "MAT", "5", "C++", "6", "1")
	keys, err := g.Resolve(background, []string{"a", "1", "grosse tasse", "MAT", "Mat", "MAT", "c++", "C#", "Tasse"})
	require.NoError(t, err)
	assert.Equal(t, []string{"a", "1", "2", "4", "3", "4", "5", "C#", "Tasse"}, keys)
	_, err = g.Resolve(background, []string{"mat"})
	require.ErrorIs(t, err, rrwd.ErrInvalid)
	assert.ErrorContains(t, err, `"3" "4"`)
}

func TestRolesFromBeforeLabelsCanUseThem(t *testing.T) {
	t.Parallel()
	g := releasedGraph(t, "edges")
	readerRole, reader := g.newRole("_reader")
	writerRole, writer := g.newRole("_writer")
	g.exec(fmt.Sprintf(`GRANT USAGE ON SCHEMA %[1]s TO %[2]s, %[3]s; GRANT SELECT ON ALL TABLES IN SCHEMA %[1]s TO %[2]s;
		GRANT INSERT ON rrwd.delta TO %[3]s; GRANT SELECT ON rrwd.feed TO %[3]s`, g.Schema(), readerRole, writerRole))
	require.NoError(t, g.CreateDatabaseTables(background))

	writer.label("7", "Zyx tent")
	assert.Equal(t, "7", reader.search("zyx"))
	labels, err := reader.LabelsOf(background, []string{"7"})
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"7": "Zyx tent"}, labels)
	require.ErrorContains(t, reader.SetLabel(background, "7", "Mat"), "permission denied")
	_, err = writer.LabelsOf(background, []string{"7"})
	require.ErrorContains(t, err, "permission denied")
}
