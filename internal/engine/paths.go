package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// effects is what changed paths mean for the vertices on them.
type effects struct {
	visits *spill.Shuffle[store.VisitEdit]
	ties   *spill.Shuffle[store.TieEdit]
}

// walkRowBytes is about what it takes to load a walk's row, for each of its footprints.
const walkRowBytes = 2 << 10

// splice puts the legs together, gives each walk its new path, and stores it.
func (u *update) splice(ctx context.Context, footprints *spill.Shuffle[footprint]) (effects, error) {
	defer footprints.Close()
	e := effects{spill.NewShuffle[store.VisitEdit](u.space), spill.NewShuffle[store.TieEdit](u.space)}
	ranges := u.plan(footprints.Len(), footprints.Bytes(), walkRowBytes, u.walkBytes())
	err := u.each(ctx, "storing walks", ranges, func(ctx context.Context, r spill.Range) error {
		return footprints.Drain(r, func(footprints []radix.Record[footprint]) error {
			sheet, err := u.tx.LoadWalks(ctx, scope(u.rebuild, r, radix.Keys(footprints)))
			if err != nil {
				return err
			}
			if err := u.spliceRange(sheet, footprints, e); err != nil {
				return err
			}
			return sheet.Write()
		})
	})
	return e, errors.Join(err, e.visits.Seal(), e.ties.Seal())
}

func (u *update) spliceRange(sheet *store.WalkSheet, footprints []radix.Record[footprint], e effects) error {
	walks := u.tx.Settings.Walks
	s := splicer{
		seed:     u.seed,
		minLevel: u.tx.Settings.MinLevel,
		visits:   e.visits.Writer(),
		ties:     newTieCombiner(e.ties.Writer(), len(footprints)),
		old:      make([]rrw.Path, walks),
		new:      make([]rrw.Path, walks),
	}
	defer s.visits.Release()
	defer s.ties.release()

	for start, group := range radix.Groups(footprints) {
		if !u.rebuild {
			if err := sheet.Get(start, s.old); err != nil {
				return err
			}
		}
		s.follow(start, group)
		sheet.Put(start, s.new)
	}
	sheet.DropTheRest()
	u.locked(func() {
		u.result.Walks += s.changed
		u.result.LongestWalk = max(u.result.LongestWalk, s.longest)
	})
	return nil
}

// A splicer works out the new paths from one start after another, and their effects.
type splicer struct {
	seed     rrw.Seed
	minLevel int
	visits   *spill.Writer[store.VisitEdit]
	ties     *tieCombiner
	changed  int64
	longest  int

	old, new               []rrw.Path // by the walk's number
	sorter                 radix.Sorter[footprint]
	forks                  []rrw.Fork
	steps                  []rrw.ID
	oldContext, newContext []rrw.Standing
}

// legs returns the forks of one walk, given its footprints in order.
func (s *splicer) legs(start rrw.ID, footprints []radix.Record[footprint]) []rrw.Fork {
	s.forks, s.steps = s.forks[:0], slices.Grow(s.steps[:0], len(footprints))
	for i := range footprints {
		f := &footprints[i].Value
		if i == 0 || f.fork != footprints[i-1].Value.fork {
			s.forks = append(s.forks, rrw.Fork{From: start, At: start})
		}
		switch fork := &s.forks[len(s.forks)-1]; f.index {
		case forkFrom:
			fork.From = f.vertex
		case forkAt:
			fork.At = f.vertex
		default:
			s.steps = append(s.steps, f.vertex)
			fork.Rest = s.steps[len(s.steps)-len(fork.Rest)-1:]
		}
	}
	return s.forks
}

func (s *splicer) follow(start rrw.ID, footprints []radix.Record[footprint]) {
	s.sorter.SortBy(footprints, func(f *footprint) uint64 { return uint64(f.number)<<40 | uint64(f.fork)<<8 | uint64(f.index) })
	for number, old := range s.old {
		own := 0
		for own < len(footprints) && int(footprints[own].Value.number) == number {
			own++
		}
		path := rrw.Splice(s.new[number], start, old, s.legs(start, footprints[:own]))
		s.new[number], footprints = path, footprints[own:]
		if slices.Equal(old, path) {
			continue
		}
		s.changed++
		s.longest = max(s.longest, len(path)-1)
		s.editVisits(uint16(number), old, path, true)
		s.editVisits(uint16(number), path, old, false)
		s.oldContext = old.Context(s.oldContext, s.minLevel)
		s.newContext = path.Context(s.newContext, s.minLevel)
		rrw.PairsOnlyIn(s.oldContext, s.newContext, func(a, b rrw.ID, level int) { s.ties.add(a, b, level, -1) })
		rrw.PairsOnlyIn(s.newContext, s.oldContext, func(a, b rrw.ID, level int) { s.ties.add(a, b, level, +1) })
	}
}

// editVisits adds, or removes, the visits that a path has and the other has not.
func (s *splicer) editVisits(number uint16, path, other rrw.Path, remove bool) {
	for i := 1; i < len(path); i++ {
		if !other.Uses(path[i-1], path[i]) {
			s.visits.Add(path[i], store.VisitEdit{Start: path[0], Origin: s.seed.Origin(path[i-1], path[i]), Number: number, Remove: remove})
		}
	}
}
