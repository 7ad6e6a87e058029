package e2e_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func allPages[T any](t *testing.T, read func(context.Context, rrwd.PageQuery) (rrwd.Page[T], error), query rrwd.PageQuery) (all []T) {
	t.Helper()
	for {
		page, err := read(background, query)
		require.NoError(t, err)
		if all, query.After = append(all, page.Items...), page.Next; page.Next == "" {
			return all
		}
	}
}

// The hub's neighbours have gaps among the keys, and the one in the middle is too long to look through.
func TestPagesOfAHubAgreeWithTheViews(t *testing.T) {
	t.Parallel()
	var edges []rrwd.Edge
	for i := range 2000 {
		edge := rrwd.Edge{Source: "hub", Target: fmt.Sprintf("%04d", i), Weight: 1 + float64(i%7)/3}
		if i%5 == 0 || i/400 == 2 {
			edge.Source = "other"
		}
		edges = append(edges, edge)
	}
	for seed, similarity := range map[int64]rrwd.Similarity{1: "weight", -7: "cosine"} {
		settings := shaped(2, seed, 0)
		settings.Similarity = similarity
		g := newGraph(t).configure(settings)
		g.load(edges, rrwd.ImportOptions{})
		g.apply("hub-0001:0 hub-0005:2.5")
		wantEdges := slices.DeleteFunc(g.edges(), func(e rrwd.Edge) bool { return e.Source != "hub" })
		wantMembers := slices.DeleteFunc(g.clusters(), func(m rrwd.Membership) bool { return m.Vertex != "hub" })
		slices.SortFunc(wantMembers, func(a, b rrwd.Membership) int { return strings.Compare(a.Key, b.Key) })
		require.Greater(t, len(wantMembers), 1000)
		for _, limit := range []int{20, 5000} {
			query := rrwd.PageQuery{Vertex: "hub", Limit: limit}
			require.Equal(t, wantEdges, allPages(t, g.EdgePage, query))
			require.Equal(t, wantMembers, allPages(t, g.ClusterPage, query))
		}
	}
}
