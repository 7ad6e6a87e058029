package e2e_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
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
