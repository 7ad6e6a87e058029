package communities

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/communitystore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// fullPass runs Leiden over the whole graph, and stores the placements that differ. If warm is true, it
// starts from the stored communities.
func (g *grouping) fullPass(ctx context.Context, lastID lineage.ID, warm bool) error {
	index, err := g.indexVertices(ctx)
	if err != nil {
		return err
	}
	graph, weights, err := g.loadGraph(ctx, index)
	if err != nil {
		return err
	}
	before := make(map[rrw.ID]lineage.ID)
	ranks := make([]int16, len(index.IDs))
	var stale []rrw.ID // vertices whose rows must go
	err = communitystore.EachPlacement(ctx, g.tx, graphstore.Between(math.MinInt64, math.MaxInt64), func(p communitystore.Placement) {
		before[p.Vertex] = p.Community
		if number, exists := index.Number(p.Vertex); exists {
			ranks[number] = p.Rank
		} else {
			stale = append(stale, p.Vertex)
		}
	})
	if err != nil {
		return err
	}

	start := leiden.Singletons(graph.Len())
	options := leiden.Options{Scale: g.settings.Resolution, Sticky: warm, Progress: func(rounds int) {
		g.Report("finding communities", int64(rounds), 0)
	}}
	if warm {
		startFromStored(start, index, before)
	}
	result, err := leiden.Partition(ctx, graph, start, options)
	graph.Close()
	if err != nil {
		return err
	}

	groups := byWeight(result, index, weights)
	match := lineage.Match(before, groups, lastID)
	var placements []communitystore.Placement
	for i, group := range groups {
		for position, vertex := range group {
			p := communitystore.Placement{Vertex: vertex, Community: match.IDs[i]}
			if position < communitystore.Leaders {
				p.Rank = int16(position + 1)
			}
			if number, _ := index.Number(vertex); p.Community == before[vertex] && p.Rank == ranks[number] {
				continue
			}
			placements = append(placements, p)
			if before[vertex] != 0 {
				stale = append(stale, vertex)
			}
		}
	}
	if err := communitystore.Delete(ctx, g.tx, stale); err != nil {
		return err
	}
	if err := g.place(ctx, placements, match); err != nil {
		return err
	}
	return communitystore.FinishPass(ctx, g.tx, g.settings.Resolution, result.Resolution, result.Modularity, g.size.Edges)
}

func (g *grouping) place(ctx context.Context, placements []communitystore.Placement, match lineage.Result) error {
	if err := communitystore.Insert(ctx, g.tx, placements); err != nil {
		return err
	}
	return communitystore.LogEvents(ctx, g.tx, match, g.now)
}

// startFromStored changes a partition of singletons so that the members of each stored community are
// together.
func startFromStored(start []leiden.Node, index *rrw.VertexIndex, stored map[rrw.ID]lineage.ID) {
	first := make(map[lineage.ID]leiden.Node)
	for number, vertex := range index.IDs {
		if node, found := first[stored[vertex]]; found {
			start[number] = node
		} else if stored[vertex] != 0 {
			first[stored[vertex]] = start[number]
		}
	}
}

// byWeight returns the members of each community, heaviest first.
func byWeight(result leiden.Result, index *rrw.VertexIndex, weights []float64) [][]rrw.ID {
	groups := make([][]rrw.ID, result.Count)
	for community, members := range leiden.Groups(result.Community, result.Count) {
		slices.SortFunc(members, func(a, b leiden.Node) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
		groups[community] = make([]rrw.ID, len(members))
		for i, number := range members {
			groups[community][i] = index.IDs[number]
		}
	}
	return groups
}
