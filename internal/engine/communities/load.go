package communities

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// loadGraph reads the graph without directions and with cosine weights: each is divided by the root
// of the weight at either end, so that popular vertices do not draw all others in. It returns
// those roots too.
func (g *grouping) loadGraph(ctx context.Context, index *rrw.VertexIndex) (*leiden.Graph, []float64, error) {
	graph, roots := leiden.NewGraph(g.Space, len(index.IDs)), make([]float64, len(index.IDs))
	numberOf := func(vertex rrw.ID) (leiden.Node, error) {
		if number, found := index.Number(vertex); found {
			return number, nil
		}
		return 0, fmt.Errorf("%w: vertex %d has edges but no key", fault.ErrDamaged, int64(vertex))
	}
	ranges := g.Split(work.EdgeBytes(g.size))
	err := g.ForEachRange(ctx, "weighing vertices", ranges, func(ctx context.Context, r spill.Range) error {
		return g.eachNeighbourhood(ctx, graphstore.Between(r.Bounds()), func(vertex rrw.ID, edges []rrw.Neighbour) error {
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
	var mu sync.Mutex
	return graph, roots, g.ForEachRange(ctx, "reading edges", ranges, func(ctx context.Context, r spill.Range) error {
		var scaled []leiden.Edge
		return g.eachNeighbourhood(ctx, graphstore.Between(r.Bounds()), func(vertex rrw.ID, edges []rrw.Neighbour) error {
			from, _ := index.Number(vertex)
			scaled = scaled[:0]
			for _, edge := range edges {
				to, err := numberOf(edge.ID)
				if err != nil {
					return err
				}
				const least = 0x1p-126 // of float32
				scaled = append(scaled, leiden.Edge{To: to, Weight: float32(max(edge.Weight/roots[from]/roots[to], least))})
			}
			mu.Lock()
			defer mu.Unlock()
			graph.Set(from, scaled)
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
func (g *grouping) eachNeighbourhood(ctx context.Context, scope graphstore.Scope, use func(vertex rrw.ID, edges []rrw.Neighbour) error) error {
	incomingScope := graphstore.Scope{}
	if g.settings.Directed {
		incomingScope = scope
	}
	outgoing, err := g.tables.LoadEdges(ctx, graphstore.Edges, scope)
	if err != nil {
		return err
	}
	incoming, err := g.tables.LoadEdges(ctx, graphstore.Incoming, incomingScope)
	if err != nil {
		return err
	}
	for _, vertex := range distinct(outgoing.Vertices(), incoming.Vertices()) {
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
