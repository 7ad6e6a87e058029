package engine

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// churn is what an update has done to the graph, as far as communities care.
type churn struct {
	ends atomic.Int64 // two for each changed edge or vertex

	// unsettled are the vertices that came or went, got their first edge or lost their last.
	unsettled []rrw.ID
}

// noteVertices records vertices that came or went.
func (u *update) noteVertices(vertices []rrw.ID) {
	u.churn.ends.Add(2 * int64(len(vertices)))
	u.unsettle(vertices...)
}

// noteEdges records the edits of a vertex. In an undirected graph they are one and the same.
func (u *update) noteEdges(vertex rrw.ID, out, in edit) {
	if u.churn.ends.Add(int64(len(out.changes))); u.tx.Settings.Directed {
		u.churn.ends.Add(int64(len(in.changes)))
	}
	if had, has := len(out.before.Edges)+len(in.before.Edges) > 0, len(out.after.Edges)+len(in.after.Edges) > 0; had != has {
		u.unsettle(vertex)
	}
}

func (u *update) unsettle(vertices ...rrw.ID) {
	if u.tx.Settings.Communities {
		u.locked(func() { u.churn.unsettled = append(u.churn.unsettled, vertices...) })
	}
}

// tendCommunities ends an update: it counts the changes and, if the setting asks for it, places the
// newcomers or runs a full pass.
func (u *update) tendCommunities(ctx context.Context) error {
	changes, attending := u.churn.ends.Load()/2, u.tx.Settings.Communities && u.rosterFits()
	u.result.CommunitiesSkipped = u.tx.Settings.Communities && !attending
	if changes > 0 || u.replacing() { // the edges that an import replaces are not counted
		if err := u.tx.CountCommunityChanges(changes, !attending || u.replacing()); err != nil {
			return err
		}
	}
	if !attending {
		return nil
	}
	if err := u.tx.ReadOwnWrites(ctx); err != nil {
		return err
	}
	state, err := u.tx.CommunityState(ctx)
	if err != nil {
		return err
	}
	if state.Stale {
		u.churn.unsettled = nil
		return u.regroup(ctx, state.LastID, state.SameResolution)
	}
	return u.placeNewcomers(ctx, state.LastID)
}

// placeNewcomers takes the unsettled vertices out of their communities, and puts those that still
// exist with their neighbours.
func (u *update) placeNewcomers(ctx context.Context, lastID lineage.ID) error {
	unsettled := union(u.churn.unsettled)
	if len(unsettled) == 0 {
		return nil
	}
	emptied, err := u.displace(ctx, unsettled)
	if err != nil {
		return err
	}
	edges, placed, err := u.surroundings(ctx, unsettled)
	if err != nil {
		return err
	}
	apart := rrw.PlaceNewcomers(edges, placed)
	match := lineage.Match(emptied, apart, lastID)

	// The matcher has not seen the communities that stand, so to it those that joined one ended.
	joined := make(map[lineage.ID]lineage.ID)
	for _, vertex := range unsettled {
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
	var placements []store.Placement
	for vertex := range edges {
		placements = append(placements, store.Placement{Vertex: vertex, Community: placed[vertex]})
	}
	return u.place(ctx, placements, match)
}

// displace takes vertices out of their communities. It returns the old community of each that has
// left it empty.
func (u *update) displace(ctx context.Context, vertices []rrw.ID) (map[rrw.ID]lineage.ID, error) {
	left, err := u.communitiesOf(ctx, vertices)
	if err != nil || len(left) == 0 {
		return nil, err
	}
	if err := u.tx.DeletePlacements(ctx, vertices); err != nil {
		return nil, err
	}
	empty, err := u.tx.EmptyCommunities(ctx, slices.Compact(slices.Sorted(maps.Values(left))))
	maps.DeleteFunc(left, func(_ rrw.ID, community lineage.ID) bool { return !empty[community] })
	return left, err
}

// surroundings returns the edges of those vertices that exist, and their neighbours' communities.
func (u *update) surroundings(ctx context.Context, vertices []rrw.ID) (map[rrw.ID][]rrw.Neighbour, map[rrw.ID]lineage.ID, error) {
	keys, err := u.tx.Keys(ctx, store.Only(vertices))
	if err != nil {
		return nil, nil, err
	}
	edges := make(map[rrw.ID][]rrw.Neighbour, len(keys))
	for vertex := range keys {
		edges[vertex] = nil
	}
	var neighbours []rrw.ID
	err = u.eachNeighbourhood(ctx, store.Only(vertices), func(vertex rrw.ID, own []rrw.Neighbour) error {
		edges[vertex] = own
		for _, edge := range own {
			neighbours = append(neighbours, edge.ID)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	placed, err := u.communitiesOf(ctx, union(neighbours))
	return edges, placed, err
}

func (u *update) communitiesOf(ctx context.Context, vertices []rrw.ID) (map[rrw.ID]lineage.ID, error) {
	communities := make(map[rrw.ID]lineage.ID)
	return communities, u.tx.EachPlacement(ctx, store.Only(vertices), func(p store.Placement) { communities[p.Vertex] = p.Community })
}
