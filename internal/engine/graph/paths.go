package graph

import (
	"context"
	"errors"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// effects is what changed paths mean for the vertices on them.
type effects struct {
	visits  *spill.Shuffle[graphstore.VisitEdit]
	members *spill.Shuffle[graphstore.MemberEdit]
}

// walkRowBytes estimates the bytes of stored walks that one vertex of a suffix makes the stage load.
const walkRowBytes = 2 << 10

// splice puts the suffixes together, gives each walk its new path, and stores it.
func (rp *repair) splice(ctx context.Context, suffixes *spill.Shuffle[suffixVertex]) (effects, error) {
	defer suffixes.Close()
	e := effects{spill.NewShuffle[graphstore.VisitEdit](rp.Space), spill.NewShuffle[graphstore.MemberEdit](rp.Space)}
	ranges := rp.plan(suffixes.Len(), suffixes.Bytes(), walkRowBytes, rp.walkBytes())
	err := rp.ForEachRange(ctx, "storing walks", ranges, func(ctx context.Context, r spill.Range) error {
		return suffixes.Drain(r, func(records []radix.Record[suffixVertex]) error {
			stored, err := rp.tables.LoadWalks(ctx, scope(rp.rebuild, r, radix.Keys(records)))
			if err != nil {
				return err
			}
			if err := rp.spliceRange(stored, records, e); err != nil {
				return err
			}
			return stored.Write()
		})
	})
	return e, errors.Join(err, e.visits.Seal(), e.members.Seal())
}

func (rp *repair) spliceRange(stored *graphstore.WalkRows, records []radix.Record[suffixVertex], e effects) error {
	walks := rp.settings.Walks
	s := splicer{
		seed:     rp.seed,
		minLevel: rp.settings.MinLevel,
		visits:   e.visits.Writer(),
		members:  newPairCombiner(e.members.Writer(), len(records)),
		old:      make([]rrw.Path, walks),
		new:      make([]rrw.Path, walks),
	}
	defer s.visits.Release()
	defer s.members.release()

	for start, group := range radix.Groups(records) {
		if !rp.rebuild {
			if err := stored.Get(start, s.old); err != nil {
				return err
			}
		}
		s.spliceAll(start, group)
		stored.Put(start, s.new)
	}
	stored.DropTheRest()
	rp.totals.add(Totals{Walks: s.changed, LongestWalk: s.longest})
	return nil
}

// A splicer works out the new paths from one start after another, and their effects.
type splicer struct {
	seed     rrw.Seed
	minLevel int
	visits   *spill.Writer[graphstore.VisitEdit]
	members  *pairCombiner
	changed  int64
	longest  int

	old, new               []rrw.Path // by the walk's number
	sorter                 radix.Sorter[suffixVertex]
	forks                  []rrw.Fork
	steps                  []rrw.ID
	oldContext, newContext []rrw.Standing
}

// forksOf returns the forks of one walk, given the vertices of its suffixes in order.
func (s *splicer) forksOf(start rrw.ID, records []radix.Record[suffixVertex]) []rrw.Fork {
	s.forks, s.steps = s.forks[:0], slices.Grow(s.steps[:0], len(records))
	for i := range records {
		f := &records[i].Value
		if i == 0 || f.fork != records[i-1].Value.fork {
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

// spliceAll gives each walk from a start its new path, and sends on the effects of those that differ.
func (s *splicer) spliceAll(start rrw.ID, records []radix.Record[suffixVertex]) {
	s.sorter.SortBy(records, func(f *suffixVertex) uint64 { return uint64(f.number)<<40 | uint64(f.fork)<<8 | uint64(f.index) })
	for number, old := range s.old {
		own := 0
		for own < len(records) && int(records[own].Value.number) == number {
			own++
		}
		path := rrw.Splice(s.new[number], start, old, s.forksOf(start, records[:own]))
		s.new[number], records = path, records[own:]
		if slices.Equal(old, path) {
			continue
		}
		s.changed++
		s.longest = max(s.longest, len(path)-1)
		s.editVisits(uint16(number), old, path, true)
		s.editVisits(uint16(number), path, old, false)
		s.oldContext = old.Context(s.oldContext, s.minLevel)
		s.newContext = path.Context(s.newContext, s.minLevel)
		rrw.PairsOnlyIn(s.oldContext, s.newContext, func(a, b rrw.ID, level int) { s.members.add(a, b, level, -1) })
		rrw.PairsOnlyIn(s.newContext, s.oldContext, func(a, b rrw.ID, level int) { s.members.add(a, b, level, +1) })
	}
}

// editVisits adds, or removes, the visits that a path has and the other has not.
func (s *splicer) editVisits(number uint16, path, other rrw.Path, remove bool) {
	for i := 1; i < len(path); i++ {
		if !other.Uses(path[i-1], path[i]) {
			s.visits.Add(path[i], graphstore.VisitEdit{Start: path[0], Origin: s.seed.Origin(path[i-1], path[i]), Number: number, Remove: remove})
		}
	}
}
