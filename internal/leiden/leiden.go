// Package leiden divides a graph into connected communities of high modularity,
//
//	Q = sum over communities c of  inside(c) / total - resolution * (volume(c) / total)^2
//
// where a volume is the weight of the edges at some nodes, inside is the part of it that stays
// among them, and total is the volume of the graph.
//
// It is the Leiden algorithm of Traag, Waltman and van Eck, with a greedy refinement. Equal input
// gives an equal result, however much of the graph is in memory.
package leiden

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
)

// Options steer [Partition].
type Options struct {
	// Scale multiplies the resolution that is fitted to the graph. It is above 0, and the higher it
	// is, the smaller are the communities.
	Scale float64
	// Sticky keeps to the start unless a change is clearly better, so that nodes on a border do not
	// change sides whenever the graph changes a little.
	Sticky bool
	// Rounds, if above 0, stops sooner than the usual limit. The first round does most of the work.
	Rounds int
	// Progress, if set, is called after each round.
	Progress func(rounds int)
}

const (
	maxRounds = 10
	// minGain is the gain in modularity below which a round is the last.
	minGain = 1e-3
	// maxResolutionChange is the most that the last round may change the resolution by.
	maxResolutionChange = 0.02

	// A node moves only if it gains more than a margin, which is a share of its volume. The small
	// one keeps rounding errors from moving a node back and forth.
	roundingMargin, stickyMargin = 1e-6, 0.02
	// stickyRefinement lowers the resolution while refining, so that a community splits less readily.
	stickyRefinement = 0.75
)

// A Result is a partition.
type Result struct {
	Community  []Node // of each node, numbered from 0
	Count      int
	Resolution float64 // as fitted to the graph
	Modularity float64 // at resolution 1, the usual measure
}

// Partition improves a partition, which gives each node a community below g.Len().
func Partition(ctx context.Context, g *Graph, start []Node, options Options) (result Result, err error) {
	o := optimiser{Options: options, random: rand.New(rand.NewPCG(1, 1))}
	for _, volume := range g.volumes {
		o.total += volume
	}
	result.Community, o.shares = slices.Clone(start), o.measure(g, start)
	for round := 1; round <= cmp.Or(o.Rounds, maxRounds); round++ {
		o.resolution, o.gained, o.estimating = o.Scale*o.shares.resolution(), 0, round == 1 && !o.Sticky
		if result.Community, result.Count, err = o.round(ctx, g, result.Community); err != nil {
			return Result{}, err
		}
		if o.Progress != nil {
			o.Progress(round)
		}
		if 2*o.gained <= minGain*o.total && math.Abs(o.Scale*o.shares.resolution()/o.resolution-1) < maxResolutionChange {
			break
		}
	}
	result.Resolution, result.Modularity = o.resolution, o.shares.inside-o.shares.expected
	return result, nil
}

type optimiser struct {
	Options
	random *rand.Rand
	total  float64
	shares shares // of the last round's result

	resolution float64
	estimating bool    // nothing is known of the resolution yet
	gained     float64 // by the moves of this round, as weight
}

// round moves nodes between communities, then the pieces that the communities refine into, then
// pieces of pieces, until no two join. The last pieces are the result, so it is connected.
func (o *optimiser) round(ctx context.Context, g *Graph, community []Node) ([]Node, int, error) {
	order := Singletons(g.Len())
	o.random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	o.move(ctx, g, community, order)
	piece := o.refine(g, community, order)
	count := renumber(piece, g.Len())
	if count == g.Len() || ctx.Err() != nil {
		o.shares = o.measure(g, piece)
		return piece, count, cmp.Or(g.err, ctx.Err())
	}

	coarse, ofPiece := g.aggregate(piece, count), make([]Node, count)
	defer coarse.Close()
	for node, p := range piece {
		ofPiece[p] = community[node]
	}
	renumber(ofPiece, g.Len())
	if o.estimating {
		// A graph of many small groups needs a high resolution, and raising it only between rounds is
		// slow. The estimate is lowered by 1, because the communities are still too small at this
		// point, and later rounds seldom correct a resolution that is too high.
		o.resolution = o.Scale * max(o.measure(coarse, ofPiece).resolution()-1, 1)
	}
	ofPiece, count, err := o.round(ctx, coarse, ofPiece)
	if err != nil {
		return nil, 0, err
	}
	for node, p := range piece {
		piece[node] = ofPiece[p]
	}
	return piece, count, nil
}

// move takes each node to the community that suits it best, which may be a new one, and looks again
// at the neighbours that it leaves behind.
func (o *optimiser) move(ctx context.Context, g *Graph, community, order []Node) {
	volumes, sizes := make([]float64, g.Len()), make([]int32, g.Len())
	for node, c := range community {
		volumes[c] += g.volumes[node]
		sizes[c]++
	}
	var empty []Node
	for c, size := range sizes {
		if size == 0 {
			empty = append(empty, Node(c))
		}
	}

	price, margin := o.resolution/o.total, roundingMargin
	if o.Sticky {
		margin = stickyMargin
	}
	links, visited := newTally(g.Len()), make([]bool, g.Len())
	for moved := true; moved && ctx.Err() == nil; {
		moved = false
		for _, node := range order {
			if visited[node] {
				continue
			}
			visited[node] = true
			edges, from, volume := g.edges(node), community[node], g.volumes[node]
			links.addAll(edges, community)
			if sizes[from] > 1 {
				links.touched = append(links.touched, empty[len(empty)-1])
			}
			volumes[from] -= volume
			to, gain := links.best(volumes, from, price*volume, margin*volume)
			volumes[to] += volume
			if to == from {
				continue
			}

			community[node], moved = to, true
			o.gained += gain
			sizes[to]++
			sizes[from]--
			if sizes[to] == 1 {
				empty = empty[:len(empty)-1]
			}
			if sizes[from] == 0 {
				empty, volumes[from] = append(empty, from), 0
			}
			for _, edge := range edges {
				visited[edge.To] = visited[edge.To] && community[edge.To] == to
			}
		}
	}
}

// refine cuts the communities into connected pieces: each node that is still alone joins the piece
// of its community that suits it best. No node leaves a piece, so none comes apart.
func (o *optimiser) refine(g *Graph, community, order []Node) []Node {
	piece, volumes := Singletons(g.Len()), slices.Clone(g.volumes)
	price := o.resolution / o.total
	if o.Sticky {
		price *= stickyRefinement
	}
	links, joined := newTally(g.Len()), make([]bool, g.Len())
	for _, node := range order {
		if joined[node] {
			continue
		}
		for _, edge := range g.edges(node) {
			if community[edge.To] == community[node] {
				links.add(piece[edge.To], edge.Weight)
			}
		}
		volumes[node] = 0
		to, _ := links.best(volumes, node, price*g.volumes[node], 0)
		piece[node], joined[to] = to, true
		volumes[to] += g.volumes[node]
	}
	return piece
}
