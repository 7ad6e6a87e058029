package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A walker is a walk under way. Its key is the vertex that it has reached.
type walker struct {
	start, from rrw.ID
	arrival     float64
	number      uint16
}

// A turn is a new step of a walk. Its key is the walk's start.
type turn struct {
	rrw.Turn
	number uint16
}

// A frontier is the walkers of the next round, and the turns of all rounds so far.
type frontier struct {
	walkers *spill.Shuffle[walker]
	turns   *spill.Shuffle[turn]

	// A rebuild walks over copies of the edges, one for each range.
	ranges []spill.Range
	file   *spill.File
	mu     sync.Mutex
	copies map[spill.Range]spill.Block
}

func (u *update) newFrontier() *frontier {
	return &frontier{
		walkers: spill.NewShuffle[walker](u.space),
		turns:   spill.NewShuffle[turn](u.space),
		file:    u.space.NewFile(),
		copies:  make(map[spill.Range]spill.Block),
	}
}

func (f *frontier) keepCopy(r spill.Range, edges store.EdgeCopy) error {
	block, err := f.file.Put(edges)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.copies[r] = block
	return err
}

// A legWriter adds steps to a frontier, for one goroutine.
type legWriter struct {
	walkers *spill.Writer[walker]
	turns   *spill.Writer[turn]
}

func (f *frontier) writer() legWriter { return legWriter{f.walkers.Writer(), f.turns.Writer()} }

func (w legWriter) release() {
	w.walkers.Release()
	w.turns.Release()
}

// step records that a visit to a vertex goes on along an edge, if there is one.
func (w legWriter) step(at rrw.ID, visit rrw.Visit, next rrw.Neighbour) {
	if next.Weight > 0 {
		w.turns.Add(visit.Start, turn{rrw.Turn{From: visit.From, At: at, To: next.ID}, visit.Number})
		w.walkers.Add(next.ID, walker{visit.Start, at, next.Weight, visit.Number})
	}
}

// startAll takes the first step of every walk from a vertex.
func (w legWriter) startAll(n *rrw.Neighbourhood, walks int) {
	for number := range uint16(walks) {
		walk := rrw.Walk{Start: n.Vertex, Number: number}
		next, _, _ := n.Step(walk, 0)
		w.step(n.Vertex, rrw.Visit{Walk: walk, From: n.Vertex}, next)
	}
}

// fork records the new step of a visit, if it has one. A walk that now ends here needs a turn too,
// or it would keep to its old path.
func (w legWriter) fork(repair *rrw.Repair, at rrw.ID, visit rrw.Visit) {
	if next, forks := repair.Fork(visit); forks && next.Weight > 0 {
		w.step(at, visit, next)
	} else if forks {
		w.turns.Add(visit.Start, turn{rrw.Turn{From: visit.From, At: at, To: at}, visit.Number})
	}
}

// walk moves every walker a step in each round, until all have ended. A walker does not know how
// far along its walk it forked, so it may go too far; splicing cuts the walk to length.
func (u *update) walk(ctx context.Context, f *frontier) (*spill.Shuffle[turn], error) {
	defer f.file.Close()
	started := f.walkers.Len()
	for steps := 1; steps < rrw.MaxSteps && f.walkers.Len() > 0; steps++ {
		walkers, ranges := f.walkers, f.ranges
		if !u.rebuild {
			ranges = u.plan(walkers.Len(), walkers.Bytes(), arcBytes, u.edgeBytes())
		}
		f.walkers = spill.NewShuffle[walker](u.space)
		err := u.each(ctx, "", ranges, func(ctx context.Context, r spill.Range) error {
			return walkers.Read(r, func(walkers []radix.Record[walker]) error {
				return u.advance(ctx, f, r, walkers)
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
	return f.turns, f.turns.Seal()
}

// arcBytes is about what it takes to load the arcs of one step.
const arcBytes = 6 << 10

func (u *update) arcReader(f *frontier, r spill.Range) (*store.ArcReader, error) {
	if !u.rebuild {
		return u.tx.ReadArcs(), nil
	}
	edges, err := f.copies[r].Bytes()
	if err != nil {
		return nil, err
	}
	return store.EdgeCopy(edges).ReadArcs(u.seed), nil
}

// advance takes one step for each of the walkers in a range.
func (u *update) advance(ctx context.Context, f *frontier, r spill.Range, walkers []radix.Record[walker]) error {
	if len(walkers) == 0 {
		return nil
	}
	arcs, err := u.arcReader(f, r)
	if err != nil {
		return err
	}
	tops, err := arcs.Tops(ctx, radix.Keys(walkers))
	if err != nil {
		return err
	}
	legs := f.writer()
	defer legs.release()

	// Walkers that need an arc from the server wait, so that one round trip serves them all.
	for len(walkers) > 0 {
		waiting, neighbourhoods := walkers[:0], tops
		for _, w := range walkers {
			for neighbourhoods[0].Vertex != w.Key {
				neighbourhoods = neighbourhoods[1:]
			}
			n, walk := neighbourhoods[0], rrw.Walk{Start: w.Value.start, Number: w.Value.number}
			next, missing, ok := n.Step(walk, w.Value.arrival)
			for !ok && arcs.Request(n, missing) {
				next, missing, ok = n.Step(walk, w.Value.arrival)
			}
			if ok {
				legs.step(n.Vertex, rrw.Visit{Walk: walk, From: w.Value.from}, next)
			} else {
				waiting = append(waiting, w)
			}
		}
		if err := arcs.Fetch(ctx); err != nil {
			return err
		}
		walkers = waiting
	}
	return nil
}
