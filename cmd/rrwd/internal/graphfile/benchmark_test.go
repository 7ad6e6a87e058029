package graphfile_test

import (
	"bytes"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func BenchmarkEdges(b *testing.B) {
	count := func(r *rand.Rand) float64 { return float64(1 + r.IntN(200)) }
	fraction := func(r *rand.Rand) float64 { return float64(1+r.IntN(1e6)) / 1e6 }
	for _, c := range []struct {
		name   string
		format graphfile.Format
		rows   int
		weight func(*rand.Rand) float64
	}{
		{"csv/counts", graphfile.CSV, 1_000_000, count},
		{"csv/fractions", graphfile.CSV, 1_000_000, fraction},
		{"jsonl", graphfile.JSONLines, 1_000_000, count},
		{"graphml", graphfile.GraphML, 100_000, count},
	} {
		b.Run(c.name, func(b *testing.B) {
			random, graph := rand.New(rand.NewPCG(1, 1)), make([]rrwd.Edge, c.rows)
			for i := range graph {
				graph[i] = edge(strconv.Itoa(random.IntN(500_000)), strconv.Itoa(random.IntN(500_000)), c.weight(random))
			}
			var written bytes.Buffer
			require.NoError(b, graphfile.WriteEdges(&written, c.format, sequence(graph...), false, nil))
			// Most CSV files have no fourth column.
			file := bytes.ReplaceAll(bytes.Replace(written.Bytes(), []byte(",type"), nil, 1), []byte(",undirected"), nil)
			b.SetBytes(int64(len(file)))
			b.ReportAllocs()
			for b.Loop() {
				reader, err := graphfile.Edges(bytes.NewReader(file), options{})
				require.NoError(b, err)
				for _, err := range reader.All() {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.rows), "ns/row")
		})
	}
}
