package graphfile_test

import (
	"errors"
	"io"
	"iter"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

var writable = []graphfile.Format{graphfile.CSV, graphfile.JSONLines, graphfile.GraphML}

func sequence[T any](values ...T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, value := range values {
			if !yield(value, nil) {
				return
			}
		}
	}
}

// awkwardKeys are strung together from whatever means something to some parser.
func awkwardKeys() *rapid.Generator[string] {
	pieces := rapid.OneOf(rapid.SampledFrom([]string{
		" ", "\t", "\n", "\r", "\r\n", `"`, "'", ",", ";", "|", "::", "#", "%", "=", "+", "-", "@", `\`, "1", "007",
		"source", "target", "weight", "type", "{", "{'", "{}", "[", "<", "&amp;", "]]>", "\x01", "\ufeff", "\ufffd", "\uffff", "\u00a0",
	}), rapid.StringN(1, 3, -1))
	return rapid.Map(rapid.SliceOfN(pieces, 1, 5), func(p []string) string { return strings.Join(p, "") }).
		Filter(func(key string) bool { return edge(key, key, 0).Validate() == nil })
}

func graphs() *rapid.Generator[[]rrwd.Edge] {
	return rapid.Custom(func(t *rapid.T) (graph []rrwd.Edge) {
		keys := rapid.SliceOfNDistinct(awkwardKeys(), 1, 8, rapid.ID).Draw(t, "keys")
		linked := rapid.IntRange(0, len(keys)).Draw(t, "linked")
		for _, key := range keys[linked:] {
			graph = append(graph, edge(key, key, 0))
		}
		weights := rapid.OneOf(
			rapid.Float64Range(math.SmallestNonzeroFloat64, math.MaxFloat64),
			rapid.Map(rapid.IntRange(1, 1e13), func(n int) float64 { return float64(n) / 1e6 }),
			rapid.SampledFrom([]float64{1, 1.234, 1711389900}),
		)
		for _, key := range keys[:linked] {
			graph = append(graph, edge(key, rapid.SampledFrom(keys[:linked]).Draw(t, "target"), weights.Draw(t, "weight")))
		}
		return graph
	})
}

func TestWrittenEdgesReadBackExactly(t *testing.T) {
	for _, format := range writable {
		t.Run(string(format), rapid.MakeCheck(func(t *rapid.T) {
			graph, directed := graphs().Draw(t, "graph"), rapid.Bool().Draw(t, "directed")
			var file strings.Builder
			var labels map[string]string
			if rapid.Bool().Draw(t, "labelled") {
				labels = map[string]string{graph[0].Source: awkwardKeys().Draw(t, "label")}
			}
			require.NoError(t, graphfile.WriteEdges(&file, format, sequence(graph...), directed, labels))
			got, summary := mustRead(t, graphfile.Edges, file.String(), options{})
			require.ElementsMatch(t, graph, got, file.String())
			require.Equal(t, format, summary.Format)
			require.Equal(t, directed, summary.Direction == graphfile.Directed)
		}))
	}
}

func TestWrittenLabelsReadBackExactly(t *testing.T) {
	for _, format := range []graphfile.Format{graphfile.CSV, graphfile.JSONLines} {
		t.Run(string(format), rapid.MakeCheck(func(t *rapid.T) {
			notBlank := awkwardKeys().Filter(func(label string) bool { return strings.TrimSpace(label) != "" })
			labels := rapid.MapOf(awkwardKeys(), notBlank).Draw(t, "labels")
			var file strings.Builder
			require.NoError(t, graphfile.WriteLabels(&file, format, labels))
			got, _ := mustRead(t, graphfile.Labels, file.String(), options{})
			require.Len(t, got, len(labels), file.String())
			for _, l := range got {
				require.Equal(t, labels[l.Vertex], l.Label, file.String())
			}
		}))
	}
}

func TestEmptyGraphReadsBack(t *testing.T) {
	for _, format := range writable {
		var file strings.Builder
		require.NoError(t, graphfile.WriteEdges(&file, format, sequence[rrwd.Edge](), false, nil))
		got, _ := mustRead(t, graphfile.Edges, file.String(), options{})
		assert.Empty(t, got)
	}
}

func TestCSVKeepsFormulasAsText(t *testing.T) {
	var file strings.Builder
	graph := sequence(edge("=1+1", "@ann", 1200000000), edge("-5", "'=x", 0.1), edge("o'clock", "o'clock", 0))
	require.NoError(t, graphfile.WriteEdges(&file, graphfile.CSV, graph, false, nil))
	assert.Equal(t, `source,target,weight,type
"'=1+1","'@ann",1200000000,undirected
-5,"''=x",0.1,undirected
o'clock,,,undirected
`, file.String())
}

func TestWriteClusters(t *testing.T) {
	membership := rrwd.Membership{Vertex: "a", Member: rrwd.Member{Key: "b", Level: 5, Support: 3}}
	for format, want := range map[graphfile.Format]string{
		graphfile.CSV:       "vertex,member,level,support,type\na,b,5,3,directed\n",
		graphfile.JSONLines: `{"vertex":"a","member":"b","level":5,"support":3,"type":"directed"}` + "\n",
		graphfile.GraphML:   `<edge source="n0" target="n1"><data key="level">5</data><data key="support">3</data></edge>`,
	} {
		var file strings.Builder
		require.NoError(t, graphfile.WriteClusters(&file, format, sequence(membership), nil))
		assert.Contains(t, file.String(), want)
		got, _ := mustRead(t, graphfile.Edges, file.String(), options{})
		assert.Equal(t, edges(edge("a", "b", 3)), got)
	}
}

func TestWriteReportsErrors(t *testing.T) {
	broken := errors.New("broken")
	failing := func(yield func(rrwd.Edge, error) bool) { yield(rrwd.Edge{}, broken) }
	require.ErrorIs(t, graphfile.WriteEdges(io.Discard, graphfile.CSV, failing, false, nil), broken)

	r, w := io.Pipe()
	require.NoError(t, r.CloseWithError(broken))
	require.ErrorIs(t, graphfile.WriteEdges(w, graphfile.CSV, sequence(edge("a", "b", 1)), false, nil), broken)

	require.ErrorContains(t, graphfile.WriteEdges(io.Discard, graphfile.GML, failing, false, nil), `--format "gml"`)
}
