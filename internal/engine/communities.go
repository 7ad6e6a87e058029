package engine

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// Communities runs a full pass over the stored graph: if one is due, or else if forced to. With
// afresh it does not start from the stored communities, and only keeps their ids.
func Communities(ctx context.Context, tx *store.Tx, resources Resources, force, afresh bool) error {
	state, err := tx.CommunityState(ctx)
	if err != nil || tx.Built == nil || !state.Stale && !force {
		return err
	}
	u := newUpdate(tx, resources)
	defer u.space.Close()
	tx.OpenReaders(u.Threads)
	return u.regroup(ctx, state.LastID, state.SameResolution && !afresh)
}

// regroup is a full pass. If warm, it starts from the stored communities.
func (u *update) regroup(ctx context.Context, lastID lineage.ID, warm bool) error {
	roster, err := u.roster(ctx)
	if err != nil {
		return err
	}
	graph, weights, err := u.loadGraph(ctx, roster)
	if err != nil {
		return err
	}
	before := make(map[rrw.ID]lineage.ID)
	ranks := make([]int16, len(roster.IDs))
	var stale []rrw.ID // vertices whose rows must go
	err = u.tx.EachPlacement(ctx, store.Between(math.MinInt64, math.MaxInt64), func(p store.Placement) {
		before[p.Vertex] = p.Community
		if number, exists := roster.Number(p.Vertex); exists {
			ranks[number] = p.Rank
		} else {
			stale = append(stale, p.Vertex)
		}
	})
	if err != nil {
		return err
	}

	start := leiden.Singletons(graph.Len())
	options := leiden.Options{Scale: u.tx.Settings.Resolution, Sticky: warm, Progress: func(rounds int) {
		u.report("finding communities", int64(rounds), 0)
	}}
	if warm {
		resume(start, roster, before)
	}
	result, err := leiden.Partition(ctx, graph, start, options)
	graph.Close()
	if err != nil {
		return err
	}

	groups := byWeight(result, roster, weights)
	match := lineage.Match(before, groups, lastID)
	var placements []store.Placement
	for i, group := range groups {
		for position, vertex := range group {
			p := store.Placement{Vertex: vertex, Community: match.IDs[i]}
			if position < store.Leaders {
				p.Rank = int16(position + 1)
			}
			if number, _ := roster.Number(vertex); p.Community == before[vertex] && p.Rank == ranks[number] {
				continue
			}
			if placements = append(placements, p); before[vertex] != 0 {
				stale = append(stale, vertex)
			}
		}
	}
	if err := u.tx.DeletePlacements(ctx, stale); err != nil {
		return err
	}
	if err := u.place(ctx, placements, match); err != nil {
		return err
	}
	return u.tx.FinishCommunityPass(ctx, result.Resolution, result.Modularity)
}

func (u *update) place(ctx context.Context, placements []store.Placement, match lineage.Result) error {
	// The index fills fastest in its own order.
	slices.SortFunc(placements, func(a, b store.Placement) int { return cmp.Compare(int64(a.Vertex), int64(b.Vertex)) })
	if err := u.tx.InsertPlacements(placements); err != nil {
		return err
	}
	return u.tx.LogCommunityEvents(ctx, match)
}

// resume puts each vertex that has a stored community with the first of its members.
func resume(start []leiden.Node, roster *rrw.Roster, stored map[rrw.ID]lineage.ID) {
	first := make(map[lineage.ID]leiden.Node)
	for number, vertex := range roster.IDs {
		if node, found := first[stored[vertex]]; found {
			start[number] = node
		} else if stored[vertex] != 0 {
			first[stored[vertex]] = start[number]
		}
	}
}

// byWeight returns the members of each community, heaviest first.
func byWeight(result leiden.Result, roster *rrw.Roster, weights []float64) [][]rrw.ID {
	groups := make([][]rrw.ID, result.Count)
	for community, members := range leiden.Groups(result.Community, result.Count) {
		slices.SortFunc(members, func(a, b leiden.Node) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b)) })
		groups[community] = make([]rrw.ID, len(members))
		for i, number := range members {
			groups[community][i] = roster.IDs[number]
		}
	}
	return groups
}
