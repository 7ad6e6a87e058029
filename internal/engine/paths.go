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

// walkRowBytes is about what it takes to load a walk's row, for each of its new turns.
const walkRowBytes = 512

// splice follows the turns to give each walk its new path, and stores it.
func (u *update) splice(ctx context.Context, turns *spill.Shuffle[turn]) (effects, error) {
	defer turns.Close()
	e := effects{spill.NewShuffle[store.VisitEdit](u.space), spill.NewShuffle[store.TieEdit](u.space)}
	ranges := u.plan(turns.Len(), turns.Bytes(), walkRowBytes, u.walkBytes())
	err := u.each(ctx, "storing walks", ranges, func(ctx context.Context, r spill.Range) error {
		return turns.Read(r, func(turns []radix.Record[turn]) error {
			sheet, err := u.tx.LoadWalks(ctx, u.scope(r, radix.Keys(turns)))
			if err != nil {
				return err
			}
			if err := u.spliceRange(sheet, turns, e); err != nil {
				return err
			}
			return sheet.Write(ctx)
		})
	})
	return e, errors.Join(err, e.visits.Seal(), e.ties.Seal())
}

func (u *update) spliceRange(sheet *store.WalkSheet, turns []radix.Record[turn], e effects) error {
	walks := u.tx.Settings.Walks
	s := splicer{
		minLevel: u.tx.Settings.MinLevel,
		visits:   e.visits.Writer(),
		ties:     e.ties.Writer(),
		turns:    make([][]rrw.Turn, walks),
		old:      make([]rrw.Path, walks),
		new:      make([]rrw.Path, walks),
	}
	defer s.visits.Release()
	defer s.ties.Release()

	for start, group := range radix.Groups(turns) {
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
	minLevel int
	visits   *spill.Writer[store.VisitEdit]
	ties     *spill.Writer[store.TieEdit]
	changed  int64
	longest  int

	turns                  [][]rrw.Turn // by the walk's number, like the paths
	old, new               []rrw.Path
	variants               []variant
	oldContext, newContext []rrw.Standing
}

// A variant is some walks of one start that changed from the same path to the same path.
type variant struct {
	old, new rrw.Path
	walks    int32
}

func (s *splicer) follow(start rrw.ID, turns []radix.Record[turn]) {
	for i := range turns {
		t := &turns[i].Value
		s.turns[t.number] = append(s.turns[t.number], t.Turn)
	}
	s.variants = s.variants[:0]
	for number, old := range s.old {
		path := rrw.Follow(s.new[number], start, old, s.turns[number])
		s.new[number], s.turns[number] = path, s.turns[number][:0]
		if slices.Equal(old, path) {
			continue
		}
		s.changed++
		s.longest = max(s.longest, len(path)-1)
		s.editVisits(uint16(number), old, path, true)
		s.editVisits(uint16(number), path, old, false)
		s.addVariant(old, path)
	}
	for _, v := range s.variants {
		s.oldContext = v.old.Context(s.oldContext, s.minLevel)
		s.newContext = v.new.Context(s.newContext, s.minLevel)
		s.editTies(s.oldContext, s.newContext, -v.walks)
		s.editTies(s.newContext, s.oldContext, v.walks)
	}
}

// addVariant merges equal walks, which are common where they are long: those have little choice,
// and a great many pairs.
func (s *splicer) addVariant(old, path rrw.Path) {
	const lookBack = 8
	for i := max(len(s.variants)-lookBack, 0); i < len(s.variants); i++ {
		if v := &s.variants[i]; slices.Equal(v.new, path) && slices.Equal(v.old, old) {
			v.walks++
			return
		}
	}
	s.variants = append(s.variants, variant{old, path, 1})
}

// editVisits adds, or removes, the visits that a path has and the other has not.
func (s *splicer) editVisits(number uint16, path, other rrw.Path, remove bool) {
	for i := 1; i < len(path); i++ {
		if !other.Uses(path[i-1], path[i]) {
			s.visits.Add(path[i], store.VisitEdit{Start: path[0], From: path[i-1], Number: number, Remove: remove})
		}
	}
}

func (s *splicer) editTies(context, other []rrw.Standing, walks int32) {
	rrw.PairsOnlyIn(context, other, func(a, b rrw.ID, level int) {
		s.ties.Add(a, store.TieEdit{Member: b, Walks: walks, Level: uint8(level)})
		s.ties.Add(b, store.TieEdit{Member: a, Walks: walks, Level: uint8(level)})
	})
}
