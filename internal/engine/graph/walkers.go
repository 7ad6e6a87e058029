package graph

import (
	"context"
	"errors"
	"iter"
	"math"
	"sync/atomic"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A suffix is the part of a walk from one of its forks on.
type suffix struct {
	fork   uint32 // tells the forks of one walk apart; 0 is its start
	number uint16 // of the walk
}

// A walker is a suffix that is still being computed. The record's key is the vertex that it has reached,
// and arrival is the weight of the edge that led there.
type walker struct {
	start   rrw.ID
	arrival float64
	suffix
}

// A suffixVertex is one vertex of a suffix. Its key is the walk's start.
type suffixVertex struct {
	vertex rrw.ID
	fork   uint32
	number uint16
	index  uint8
}

// The first two vertices of a suffix say where it forks. A rebuild, which forks at each start, leaves
// them out.
const (
	forkFrom = iota
	forkAt
	firstStep
)

// A frontier holds the walkers of the next round, and the vertices that all suffixes have reached so far.
type frontier struct {
	walkers        *spill.Shuffle[walker]
	suffixVertices *spill.Shuffle[suffixVertex]
	index          uint8 // of this round's vertices
	forks          atomic.Uint32

	// A rebuild walks over copies of the edges, one for each range.
	ranges []spill.Range
	copies work.Shared[edgeCopies]
}

type edgeCopies map[spill.Range]*graphstore.EdgeCopy

func (rp *repair) newFrontier() *frontier {
	return &frontier{
		walkers:        spill.NewShuffle[walker](rp.Space),
		suffixVertices: spill.NewShuffle[suffixVertex](rp.Space),
		index:          firstStep,
		copies:         work.Shared[edgeCopies]{Value: make(edgeCopies)},
	}
}

// A suffixWriter adds steps to a frontier, for one goroutine.
type suffixWriter struct {
	frontier       *frontier
	walkers        *spill.Writer[walker]
	suffixVertices *spill.Writer[suffixVertex]
}

func (f *frontier) writer() suffixWriter {
	return suffixWriter{f, f.walkers.Writer(), f.suffixVertices.Writer()}
}

func (w suffixWriter) release() {
	w.walkers.Release()
	w.suffixVertices.Release()
}

func (w suffixWriter) record(start rrw.ID, s suffix, index uint8, vertex rrw.ID) {
	w.suffixVertices.Add(start, suffixVertex{vertex, s.fork, s.number, index})
}

// step takes a suffix along an edge, if there is one.
func (w suffixWriter) step(start rrw.ID, s suffix, next rrw.Neighbour) {
	if next.Weight > 0 {
		w.record(start, s, w.frontier.index, next.ID)
		w.walkers.Add(next.ID, walker{start, next.Weight, s})
	}
}

// fork begins a suffix where a walk, after the step from one vertex to another, now goes on another
// way or ends. At the start of a walk, the two vertices are the same.
func (w suffixWriter) fork(walk rrw.Walk, from, at rrw.ID, next rrw.Neighbour) {
	s := suffix{number: walk.Number}
	for from != at && s.fork == 0 { // the count may wrap round to 0
		s.fork = w.frontier.forks.Add(1)
	}
	w.record(walk.Start, s, forkFrom, from)
	w.record(walk.Start, s, forkAt, at)
	w.step(walk.Start, s, next)
}

// walk moves every walker a step in each round, until all have ended. A walker does not know how
// far along its walk it forked, so it may go too far; splicing cuts the walk to length.
func (rp *repair) walk(ctx context.Context, f *frontier) (*spill.Shuffle[suffixVertex], error) {
	if !rp.rebuild && f.walkers.Len() > 0 { // they walk over the stored edges
		if err := rp.tx.Flush(); err != nil {
			return nil, err
		}
	}
	started := f.walkers.Len()
	for steps := 1; steps < rrw.MaxSteps && f.walkers.Len() > 0; steps++ {
		walkers, ranges := f.walkers, f.ranges
		if !rp.rebuild {
			ranges = rp.plan(walkers.Len(), walkers.Bytes(), arcBytes, work.EdgeBytes(rp.size))
		}
		f.walkers = spill.NewShuffle[walker](rp.Space)
		f.index++
		err := rp.ForEachRange(ctx, "", ranges, func(ctx context.Context, r spill.Range) error {
			return walkers.Drain(r, func(walkers []radix.Record[walker]) error {
				suffixes := f.writer()
				defer suffixes.release()
				if rp.rebuild {
					return rp.advanceOnCopy(suffixes, f.copies.Value[r], walkers)
				}
				return rp.advanceOnStored(ctx, suffixes, walkers)
			})
		})
		walkers.Close()
		if err := errors.Join(err, f.walkers.Seal()); err != nil {
			return nil, err
		}
		if len(f.ranges) > 1 {
			rp.Report("walking", started-f.walkers.Len(), started)
		}
	}
	f.walkers.Close()
	for _, edges := range f.copies.Value {
		edges.Free()
	}
	return f.suffixVertices, f.suffixVertices.Seal()
}

// arcBytes is about what it takes to load the arcs of one step.
const arcBytes = 6 << 10

func (rp *repair) advanceOnCopy(suffixes suffixWriter, edges *graphstore.EdgeCopy, walkers []radix.Record[walker]) error {
	reader := edges.Reader(rp.seed)
	for vertex, group := range byArrival(walkers) {
		n, err := reader.Top(vertex)
		if err != nil {
			return err
		}
		suffixes.stepAll(n, group, reader.Fill)
	}
	return nil
}

// advanceOnStored lets walkers that need an arc wait, so that one round trip serves them all.
func (rp *repair) advanceOnStored(ctx context.Context, suffixes suffixWriter, walkers []radix.Record[walker]) error {
	type waitingGroup struct {
		at      *rrw.Neighbourhood
		walkers []radix.Record[walker]
	}
	arcs, err := rp.tables.ReadArcs(ctx, radix.Keys(walkers))
	if err != nil {
		return err
	}
	var waiting []waitingGroup
	for vertex, group := range byArrival(walkers) {
		n, err := arcs.Top(vertex)
		if err != nil {
			return err
		}
		waiting = append(waiting, waitingGroup{n, group})
	}
	for len(waiting) > 0 && err == nil {
		groups := waiting
		waiting = waiting[:0]
		for _, c := range groups {
			c.walkers = suffixes.stepAll(c.at, c.walkers, arcs.Request)
			if len(c.walkers) > 0 {
				waiting = append(waiting, c)
			}
		}
		err = arcs.Fetch(ctx)
	}
	return err
}

// byArrival yields the walkers at each vertex, from the lightest arrival to the heaviest.
func byArrival(walkers []radix.Record[walker]) iter.Seq2[rrw.ID, []radix.Record[walker]] {
	return func(yield func(rrw.ID, []radix.Record[walker]) bool) {
		var sorter radix.Sorter[walker]
		for vertex, group := range radix.Groups(walkers) {
			sorter.SortBy(group, func(w *walker) uint64 { return math.Float64bits(w.arrival) })
			if !yield(vertex, group) {
				return
			}
		}
	}
}

// stepAll steps the walkers at one vertex, in order of arrival. It returns those for which load could not supply an arc.
func (w suffixWriter) stepAll(n *rrw.Neighbourhood, walkers []radix.Record[walker], load func(*rrw.Neighbourhood, rrw.Arc) bool,
) []radix.Record[walker] {
	waiting := walkers[:0]
	for i := range walkers {
		one := &walkers[i].Value
		walk := rrw.Walk{Start: one.start, Number: one.number}
		n.Narrow(one.arrival)
		next, missing, ok := n.Step(walk, one.arrival)
		for !ok && load(n, missing) {
			next, missing, ok = n.Step(walk, one.arrival)
		}
		if ok {
			w.step(one.start, one.suffix, next)
		} else {
			waiting = append(waiting, walkers[i])
		}
	}
	return waiting
}
