package engine

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// loadGraph reads the graph without directions and with cosine weights: each is divided by the root
// of the weight at either end, so that popular vertices do not draw all others in. It returns
// those roots too.
func (u *update) loadGraph(ctx context.Context, roster *rrw.Roster) (*leiden.Graph, []float64, error) {
	graph, roots := leiden.NewGraph(u.space, len(roster.IDs)), make([]float64, len(roster.IDs))
	numberOf := func(vertex rrw.ID) (leiden.Node, error) {
		if number, found := roster.Number(vertex); found {
			return number, nil
		}
		return 0, fmt.Errorf("%w: vertex %d has edges but no key", store.ErrDamaged, int64(vertex))
	}
	ranges := u.split(u.edgeBytes())
	err := u.each(ctx, "weighing vertices", ranges, func(ctx context.Context, r spill.Range) error {
		return u.eachNeighbourhood(ctx, store.Between(r.Bounds()), func(vertex rrw.ID, edges []rrw.Neighbour) error {
			number, err := numberOf(vertex)
			if err == nil {
				roots[number] = rootOfWeight(edges)
			}
			return err
		})
	})
	if err != nil {
		return nil, nil, err
	}
	return graph, roots, u.each(ctx, "reading edges", ranges, func(ctx context.Context, r spill.Range) error {
		var scaled []leiden.Edge
		return u.eachNeighbourhood(ctx, store.Between(r.Bounds()), func(vertex rrw.ID, edges []rrw.Neighbour) error {
			from, _ := roster.Number(vertex)
			scaled = scaled[:0]
			for _, edge := range edges {
				to, err := numberOf(edge.ID)
				if err != nil {
					return err
				}
				const least = 0x1p-126 // of float32
				scaled = append(scaled, leiden.Edge{To: to, Weight: float32(max(edge.Weight/roots[from]/roots[to], least))})
			}
			u.locked(func() { graph.Set(from, scaled) })
			return nil
		})
	})
}

// rootOfWeight returns the square root of the sum of the weights, even if the sum overflows.
func rootOfWeight(edges []rrw.Neighbour) float64 {
	var largest, sum float64
	for _, edge := range edges {
		largest = max(largest, edge.Weight)
	}
	for _, edge := range edges {
		sum += edge.Weight / largest
	}
	return math.Sqrt(largest) * math.Sqrt(sum)
}

// eachNeighbourhood calls use with the edges, outgoing and incoming, of each vertex that has any.
func (u *update) eachNeighbourhood(ctx context.Context, scope store.Scope, use func(vertex rrw.ID, edges []rrw.Neighbour) error) error {
	incomingScope := store.Scope{}
	if u.tx.Settings.Directed {
		incomingScope = scope
	}
	outgoing, err := u.tx.LoadEdges(ctx, store.Edges, scope)
	if err != nil {
		return err
	}
	incoming, err := u.tx.LoadEdges(ctx, store.Incoming, incomingScope)
	if err != nil {
		return err
	}
	for _, vertex := range union(outgoing.Vertices(), incoming.Vertices()) {
		out, outErr := outgoing.Get(vertex)
		in, inErr := incoming.Get(vertex)
		if err := errors.Join(outErr, inErr); err != nil {
			return err
		}
		if err := use(vertex, append(out.Edges, in.Edges...)); err != nil {
			return err
		}
	}
	return nil
}
