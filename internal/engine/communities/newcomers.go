package communities

import (
	"context"
	"maps"
	"slices"

	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/communitystore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// placeMoved takes the moved vertices out of their communities, and puts those that still
// exist with their neighbours.
func (g *grouping) placeMoved(ctx context.Context, moved []rrw.ID, lastID lineage.ID) error {
	if len(moved) == 0 {
		return nil
	}
	emptied, err := g.displace(ctx, moved)
	if err != nil {
		return err
	}
	edges, placed, err := g.surroundings(ctx, moved)
	if err != nil {
		return err
	}
	apart := rrw.PlaceNewcomers(edges, placed)
	match := lineage.Match(emptied, apart, lastID)

	// Match saw only the emptied communities and the new ones. So it takes an emptied community for
	// ended even if its vertices have joined an existing one, which is a merge.
	joined := make(map[lineage.ID]lineage.ID)
	for _, vertex := range moved {
		if placed[vertex] != 0 {
			joined[emptied[vertex]] = placed[vertex]
		}
	}
	for i, event := range match.Events {
		if other := joined[event.Group]; event.Kind == lineage.Ended && other != 0 {
			match.Events[i] = lineage.Event{Kind: lineage.Merged, Group: event.Group, Other: other}
		}
	}

	for i, group := range apart {
		for _, vertex := range group {
			placed[vertex] = match.IDs[i]
		}
	}
	var placements []communitystore.Placement
	for vertex := range edges {
		placements = append(placements, communitystore.Placement{Vertex: vertex, Community: placed[vertex]})
	}
	return g.place(ctx, placements, match)
}

// displace takes vertices out of their communities. For each vertex whose community is now empty, it
// returns that community.
func (g *grouping) displace(ctx context.Context, vertices []rrw.ID) (map[rrw.ID]lineage.ID, error) {
	left, err := g.communitiesOf(ctx, vertices)
	if err != nil || len(left) == 0 {
		return nil, err
	}
	if err := communitystore.Delete(ctx, g.tx, vertices); err != nil {
		return nil, err
	}
	empty, err := communitystore.Empty(ctx, g.tx, slices.Compact(slices.Sorted(maps.Values(left))))
	maps.DeleteFunc(left, func(_ rrw.ID, community lineage.ID) bool { return !empty[community] })
	return left, err
}

// surroundings returns the edges of those vertices that exist, and their neighbours' communities.
func (g *grouping) surroundings(ctx context.Context, vertices []rrw.ID) (map[rrw.ID][]rrw.Neighbour, map[rrw.ID]lineage.ID, error) {
	keys, err := g.tables.Keys.Present(ctx, graphstore.Only(vertices))
	if err != nil {
		return nil, nil, err
	}
	edges := make(map[rrw.ID][]rrw.Neighbour, len(keys))
	for vertex := range keys {
		edges[vertex] = nil
	}
	var neighbours []rrw.ID
	err = g.eachNeighbourhood(ctx, graphstore.Only(vertices), func(vertex rrw.ID, own []rrw.Neighbour) error {
		edges[vertex] = own
		for _, edge := range own {
			neighbours = append(neighbours, edge.ID)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	placed, err := g.communitiesOf(ctx, distinct(neighbours))
	return edges, placed, err
}

func (g *grouping) communitiesOf(ctx context.Context, vertices []rrw.ID) (map[rrw.ID]lineage.ID, error) {
	communities := make(map[rrw.ID]lineage.ID)
	return communities, communitystore.EachPlacement(ctx, g.tx, graphstore.Only(vertices), func(p communitystore.Placement) { communities[p.Vertex] = p.Community })
}
