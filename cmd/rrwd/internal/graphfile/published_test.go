package graphfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

// published returns a file of other people's data, which is kept beside the project.
func published(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "..", "shared", "data", name))
	if os.IsNotExist(err) {
		t.Skip("the published data is absent")
	}
	require.NoError(t, err)
	return string(content)
}

// pairs counts vertices, and distinct undirected pairs without self-loops.
type pairs struct {
	vertices map[string]bool
	edges    map[[2]string]bool
}

func (p pairs) add(a, b string) {
	p.vertices[a], p.vertices[b] = true, true
	if a != b {
		p.edges[[2]string{min(a, b), max(a, b)}] = true
	}
}

func TestPublishedFiles(t *testing.T) {
	for _, file := range []struct {
		name, as        string
		vertices, edges int
	}{
		{"formats/snap-ca-GrQc.txt", "edges", 5242, 14484},
		{"formats/konect-out.sociopatterns-infectious", "edges", 410, 2765},
		{"formats/matrixmarket-chesapeake.mtx", "edges", 39, 170},
		{"formats/gephi-asoiaf-all-edges.csv", "edges", 796, 2823},
		{"formats/networkx-lesmis-weighted.edgelist", "edges", 77, 254},
		{"formats/ncol-leviticus.edgelist", "edges", 85, 184},
		{"formats/pajek-USAir97.net", "edges", 332, 2126},
		{"formats/graphml-got.graphml", "edges", 107, 352},
		{"formats/gml-football.gml", "edges", 115, 613},
		{"formats/baskets-groceries.csv", "wide", 169, 9636},
		{"formats/movielens-style-ratings.dat", "baskets", 3096, 37563},
		{"graphs/primary-school/stream.csv.gz", "edges", 242, 8317},
		{"graphs/newsgroups-3/edges.csv", "edges", 600, 70591},
		{"baskets/boston-hashtags/baskets.csv.gz", "baskets", 1429, 1821},
	} {
		t.Run(file.name, func(t *testing.T) {
			content, got := published(t, file.name), pairs{map[string]bool{}, map[[2]string]bool{}}
			if file.as == "edges" {
				edges, _ := mustRead(t, graphfile.Edges, content, graphfile.Options{})
				for _, edge := range edges {
					got.add(edge.Source, edge.Target)
				}
			} else {
				items, _ := mustRead(t, graphfile.Baskets, content, graphfile.Options{Wide: file.as == "wide"})
				baskets := map[string][]string{}
				for _, item := range items {
					baskets[item.Basket] = append(baskets[item.Basket], item.Item)
					for _, other := range baskets[item.Basket] {
						got.add(item.Item, other)
					}
				}
			}
			assert.Equal(t, [2]int{file.vertices, file.edges}, [2]int{len(got.vertices), len(got.edges)})
		})
	}
}
