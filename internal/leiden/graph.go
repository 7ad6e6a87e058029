package leiden

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/rrwd/rrwd/internal/spill"
)

// A Node is a vertex by its number, from 0, or a group of them. Communities are numbered alike.
type Node = int32

// An Edge is the far end of an edge, and its weight, which is above 0.
type Edge struct {
	To     Node
	Weight float32
}

// A Graph is undirected: it has each edge at both ends, and parallel edges add up. Its edges are in
// a [spill.Space], so that only a few numbers for each node must fit in memory.
//
// It is not safe for concurrent use. After a failure of the scratch file it seems to have no edges,
// and [Partition] returns the error.
type Graph struct {
	space   *spill.Space
	rows    []row
	volumes []float64 // the weight of a node's edges, including those inside the group that it stands for
	blocks  []spill.Block
	pending []Edge // the next block
	read    []Edge
	err     error
}

// A row is where the edges of a node are.
type row struct{ block, first, count int32 }

const (
	edgeBytes  = int(unsafe.Sizeof(Edge{}))
	blockEdges = 1 << 20 / edgeBytes
)

// NewGraph returns a graph with the given number of nodes, and no edges.
func NewGraph(space *spill.Space, nodes int) *Graph {
	return &Graph{space: space, rows: make([]row, nodes), volumes: make([]float64, nodes)}
}

// Len returns the number of nodes.
func (g *Graph) Len() int { return len(g.rows) }

// Set gives a node its edges, once. It copies them.
func (g *Graph) Set(node Node, edges []Edge) {
	if len(g.pending)+len(edges) > blockEdges {
		block, err := g.space.Put(asBytes(g.pending))
		g.blocks, g.pending, g.err = append(g.blocks, block), g.pending[:0], cmp.Or(g.err, err)
	}
	g.rows[node] = row{int32(len(g.blocks)), int32(len(g.pending)), int32(len(edges))}
	g.pending = append(g.pending, edges...)
	for _, edge := range edges {
		g.volumes[node] += float64(edge.Weight)
	}
}

// edges returns the edges of a node, which are valid until the next call.
func (g *Graph) edges(node Node) []Edge {
	r := g.rows[node]
	if r.count == 0 || g.err != nil {
		return nil
	}
	if int(r.block) == len(g.blocks) {
		return g.pending[r.first:][:r.count]
	}
	g.read = slices.Grow(g.read[:0], int(r.count))[:r.count]
	g.err = g.blocks[r.block].ReadAt(asBytes(g.read), int(r.first)*edgeBytes)
	if g.err != nil {
		return nil
	}
	return g.read
}

// Close gives the edges' space back.
func (g *Graph) Close() {
	for i := range g.blocks {
		g.blocks[i].Free()
	}
}

// aggregate returns the graph that has a node for each of count groups.
func (g *Graph) aggregate(group []Node, count int) *Graph {
	coarse, links := NewGraph(g.space, count), newTally(count)
	var edges []Edge
	for node, members := range Groups(group, count) {
		volume := 0.0
		for _, member := range members {
			links.addAll(g.edges(member), group)
			volume += g.volumes[member]
		}
		edges = edges[:0]
		for _, other := range links.touched {
			if other != node {
				edges = append(edges, Edge{other, float32(links.weight[other])})
			}
		}
		links.reset()
		coarse.Set(node, edges)
		coarse.volumes[node] = volume
	}
	coarse.err = cmp.Or(g.err, coarse.err)
	return coarse
}

func asBytes(edges []Edge) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(edges))), len(edges)*edgeBytes)
}
