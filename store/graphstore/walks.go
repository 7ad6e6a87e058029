package graphstore

import (
	"context"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rrw"
)

// WalkRows are the walks that start at some vertices, to be read and replaced. A vertex has one row.
type WalkRows struct {
	*rowSet
	packed []byte
}

// LoadWalks reads the walks that start in a scope.
func (t *Tables) LoadWalks(ctx context.Context, scope Scope) (*WalkRows, error) {
	s := &WalkRows{rowSet: t.newRowSet(Walks)}
	return s, s.load(ctx, scope)
}

// Get fills paths, one for each walk, with the stored walks from a vertex. It reuses their memory.
func (s *WalkRows) Get(start rrw.ID, paths []rrw.Path) error {
	for number := range paths {
		paths[number] = paths[number][:0]
	}
	data := findPart(s.stored[start], 0)
	if data != nil && !codec.UnpackWalks(paths, start, data) {
		return damagedList(Walks, start)
	}
	return nil
}

// Put replaces the walks from a vertex. Either all of the paths are empty, or none is.
func (s *WalkRows) Put(start rrw.ID, paths []rrw.Path) {
	if len(paths) == 0 || len(paths[0]) == 0 {
		s.replace(start, nil)
		return
	}
	s.packed = codec.PackWalks(s.packed[:0], paths)
	s.replace(start, []row{{start, 0, s.packed}})
}
