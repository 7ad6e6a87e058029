package communities

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/communitystore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// fullPass runs Leiden over the whole graph, and stores the placements that differ. If warm is true, it
// starts from the stored communities.
func (g *grouping) fullPass(ctx context.Context, stored communitystore.State, warm bool) error {
	loaded, err := g.loadPass(ctx, stored, warm)
	if err != nil {
		return err
	}
	draft, err := loaded.partition(ctx)
	if err != nil {
		return err
	}
	return g.storePass(ctx, draft, draft.before, stored.LastID)
}

// A Draft is the outcome of a pass that is not stored yet.
type Draft struct {
	// These three are as the pass read them.
	stored communitystore.State
	before placements
	edges  int64

	groups                 [][]rrw.ID // each with its heaviest members first
	resolution, modularity float64
}

// A loadedPass needs the database no more until it is stored.
type loadedPass struct {
	draft   *Draft
	pool    *work.Pool
	index   *rrw.VertexIndex
	graph   *leiden.Graph
	weights []float64
	options leiden.Options
}

// placements are the stored communities of all vertices, and the ranks of those that lead.
type placements struct {
	community map[rrw.ID]lineage.ID
	rank      map[rrw.ID]int16
}

func (g *grouping) readPlacements(ctx context.Context) (placements, error) {
	all := placements{make(map[rrw.ID]lineage.ID, g.size.Vertices), map[rrw.ID]int16{}}
	return all, communitystore.EachPlacement(ctx, g.tx, graphstore.Between(math.MinInt64, math.MaxInt64), func(p communitystore.Placement) {
		all.community[p.Vertex] = p.Community
		if p.Rank > 0 {
			all.rank[p.Vertex] = p.Rank
		}
	})
}

func (g *grouping) loadPass(ctx context.Context, stored communitystore.State, warm bool) (_ *loadedPass, err error) {
	p := &loadedPass{draft: &Draft{stored: stored, edges: g.size.Edges}, pool: g.Pool}
	p.options = leiden.Options{Scale: g.settings.Resolution, Sticky: warm, Progress: func(rounds int) {
		g.Report("finding communities", int64(rounds), 0)
	}}
	if p.index, err = g.indexVertices(ctx); err != nil {
		return nil, err
	}
	if p.graph, p.weights, err = g.loadGraph(ctx, p.index); err != nil {
		return nil, err
	}
	if p.draft.before, err = g.readPlacements(ctx); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *loadedPass) partition(ctx context.Context) (*Draft, error) {
	start := leiden.Singletons(p.graph.Len())
	if p.options.Sticky {
		startFromStored(start, p.index, p.draft.before.community)
	}
	result, err := leiden.Partition(ctx, p.graph, start, p.options)
	p.graph.Close()
	if err != nil {
		return nil, err
	}
	p.draft.groups, p.draft.resolution, p.draft.modularity = byWeight(result, p.index, p.weights), result.Resolution, result.Modularity
	return p.draft, nil
}

// storePass replaces the stored placements, which it uses up, with the groups of a draft.
func (g *grouping) storePass(ctx context.Context, draft *Draft, stored placements, lastID lineage.ID) error {
	match := lineage.Match(stored.community, draft.groups, lastID)
	var differing []communitystore.Placement
	for i, group := range draft.groups {
		for position, vertex := range group {
			p := communitystore.Placement{Vertex: vertex, Community: match.IDs[i]}
			if position < communitystore.Leaders {
				p.Rank = int16(position + 1)
			}
			if p.Community == stored.community[vertex] && p.Rank == stored.rank[vertex] {
				delete(stored.community, vertex) // What is left in the end is the rows that must go.
			} else {
				differing = append(differing, p)
			}
		}
	}
	if err := communitystore.Delete(ctx, g.tx, slices.Sorted(maps.Keys(stored.community))); err != nil {
		return err
	}
	if err := g.place(ctx, differing, match); err != nil {
		return err
	}
	return communitystore.FinishPass(ctx, g.tx, g.settings.Resolution, draft.resolution, draft.modularity, draft.edges, draft.stored.Changes)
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
