package engine

import (
	"context"
	"errors"
	"iter"
	"math"
	"sync/atomic"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A leg is the part of a walk from one of its forks on.
type leg struct {
	fork   uint32 // tells the forks of one walk apart; 0 is its start
	number uint16 // of the walk
}

// A walker is a leg under way. Its key is the vertex that it has reached.
type walker struct {
	start   rrw.ID
	arrival float64
	leg
}

// A footprint is one vertex of a leg. Its key is the walk's start.
type footprint struct {
	vertex rrw.ID
	fork   uint32
	number uint16
	index  uint8
}

// The first two footprints of a leg say where it forks. A rebuild, which forks at each start, leaves
// them out.
const (
	forkFrom = iota
	forkAt
	firstStep
)

// A frontier is the walkers of the next round, and the footprints of all rounds so far.
type frontier struct {
	walkers    *spill.Shuffle[walker]
	footprints *spill.Shuffle[footprint]
	index      uint8 // of this round's footprints
	forks      atomic.Uint32

	// A rebuild walks over copies of the edges, one for each range.
	ranges []spill.Range
	copies map[spill.Range]*store.EdgeCopy
}

func (u *update) newFrontier() *frontier {
	return &frontier{
		walkers:    spill.NewShuffle[walker](u.space),
		footprints: spill.NewShuffle[footprint](u.space),
		index:      firstStep,
		copies:     make(map[spill.Range]*store.EdgeCopy),
	}
}

// A legWriter adds steps to a frontier, for one goroutine.
type legWriter struct {
	frontier   *frontier
	walkers    *spill.Writer[walker]
	footprints *spill.Writer[footprint]
}

func (f *frontier) writer() legWriter { return legWriter{f, f.walkers.Writer(), f.footprints.Writer()} }

func (w legWriter) release() {
	w.walkers.Release()
	w.footprints.Release()
}

func (w legWriter) mark(start rrw.ID, l leg, index uint8, vertex rrw.ID) {
	w.footprints.Add(start, footprint{vertex, l.fork, l.number, index})
}

// step takes a leg along an edge, if there is one.
func (w legWriter) step(start rrw.ID, l leg, next rrw.Neighbour) {
	if next.Weight > 0 {
		w.mark(start, l, w.frontier.index, next.ID)
		w.walkers.Add(next.ID, walker{start, next.Weight, l})
	}
}

// fork begins a leg where a walk now goes on another way, or ends. At its start, from is at.
func (w legWriter) fork(walk rrw.Walk, from, at rrw.ID, next rrw.Neighbour) {
	l := leg{number: walk.Number}
	for from != at && l.fork == 0 {
		l.fork = w.frontier.forks.Add(1)
	}
	w.mark(walk.Start, l, forkFrom, from)
	w.mark(walk.Start, l, forkAt, at)
	w.step(walk.Start, l, next)
}

// walk moves every walker a step in each round, until all have ended. A walker does not know how
// far along its walk it forked, so it may go too far; splicing cuts the walk to length.
func (u *update) walk(ctx context.Context, f *frontier) (*spill.Shuffle[footprint], error) {
	if !u.rebuild && f.walkers.Len() > 0 { // they walk over the stored edges
		if err := u.tx.Flush(); err != nil {
			return nil, err
		}
	}
	started := f.walkers.Len()
	for steps := 1; steps < rrw.MaxSteps && f.walkers.Len() > 0; steps++ {
		walkers, ranges := f.walkers, f.ranges
		if !u.rebuild {
			ranges = u.plan(walkers.Len(), walkers.Bytes(), arcBytes, u.edgeBytes())
		}
		f.walkers = spill.NewShuffle[walker](u.space)
		f.index++
		err := u.each(ctx, "", ranges, func(ctx context.Context, r spill.Range) error {
			return walkers.Drain(r, func(walkers []radix.Record[walker]) error {
				legs := f.writer()
				defer legs.release()
				if u.rebuild {
					return u.advanceOnCopy(legs, f.copies[r], walkers)
				}
				return u.advanceOnStored(ctx, legs, walkers)
			})
		})
		walkers.Close()
		if err := errors.Join(err, f.walkers.Seal()); err != nil {
			return nil, err
		}
		if len(f.ranges) > 1 {
			u.report("walking", started-f.walkers.Len(), started)
		}
	}
	f.walkers.Close()
	for _, edges := range f.copies {
		edges.Free()
	}
	return f.footprints, f.footprints.Seal()
}

// arcBytes is about what it takes to load the arcs of one step.
const arcBytes = 6 << 10

func (u *update) advanceOnCopy(legs legWriter, edges *store.EdgeCopy, walkers []radix.Record[walker]) error {
	reader := edges.Reader(u.seed)
	for vertex, group := range byArrival(walkers) {
		n, err := reader.Top(vertex)
		if err != nil {
			return err
		}
		legs.stepAll(n, group, reader.Fill)
	}
	return nil
}

// advanceOnStored lets walkers that need an arc wait, so that one round trip serves them all.
func (u *update) advanceOnStored(ctx context.Context, legs legWriter, walkers []radix.Record[walker]) error {
	type crowd struct {
		at      *rrw.Neighbourhood
		walkers []radix.Record[walker]
	}
	arcs, err := u.tx.ReadArcs(ctx, radix.Keys(walkers))
	if err != nil {
		return err
	}
	var waiting []crowd
	for vertex, group := range byArrival(walkers) {
		n, err := arcs.Top(vertex)
		if err != nil {
			return err
		}
		waiting = append(waiting, crowd{n, group})
	}
	for len(waiting) > 0 && err == nil {
		crowds := waiting
		waiting = waiting[:0]
		for _, c := range crowds {
			if c.walkers = legs.stepAll(c.at, c.walkers, arcs.Request); len(c.walkers) > 0 {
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
func (w legWriter) stepAll(n *rrw.Neighbourhood, walkers []radix.Record[walker], load func(*rrw.Neighbourhood, rrw.Arc) bool,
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
			w.step(one.start, one.leg, next)
		} else {
			waiting = append(waiting, walkers[i])
		}
	}
	return waiting
}
