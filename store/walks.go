package store

import (
	"context"
	"encoding/binary"

	"github.com/rrwd/rrwd/rrw"
)

// A WalkSheet is the walks that start at some vertices, to be read and replaced. A vertex has one
// row:
//
//	walks (2) | for each: the steps up to its end (2) | for each step: the id it leads to (8)
type WalkSheet struct {
	*sheet
	packed []byte
}

// LoadWalks reads the walks that start in a scope.
func (t *Tx) LoadWalks(ctx context.Context, scope Scope) (*WalkSheet, error) {
	s := &WalkSheet{sheet: t.newSheet(Walks)}
	return s, s.load(ctx, scope)
}

// Get fills paths, one for each walk, with the stored walks from a vertex. It reuses their memory.
func (s *WalkSheet) Get(start rrw.ID, paths []rrw.Path) error {
	for number := range paths {
		paths[number] = paths[number][:0]
	}
	data := findPart(s.stored[start], 0)
	if data == nil {
		return nil
	}
	base := 2 + 2*len(paths)
	if len(data) < base || len(data) != base+idBytes*int(binary.BigEndian.Uint16(data[base-2:])) {
		return damagedList(Walks, start)
	}
	at := base
	for number := range paths {
		end := min(base+idBytes*int(binary.BigEndian.Uint16(data[2+2*number:])), len(data))
		paths[number] = append(paths[number], start)
		for ; at < end; at += idBytes {
			paths[number] = append(paths[number], binary.BigEndian.Uint64(data[at:]))
		}
	}
	return nil
}

// Put replaces the walks from a vertex. Either all of the paths are empty, or none is.
func (s *WalkSheet) Put(start rrw.ID, paths []rrw.Path) {
	if len(paths) == 0 || len(paths[0]) == 0 {
		s.replace(start, nil)
		return
	}
	data := binary.BigEndian.AppendUint16(s.packed[:0], uint16(len(paths)))
	steps := 0
	for _, path := range paths {
		steps += len(path) - 1
		data = binary.BigEndian.AppendUint16(data, uint16(steps))
	}
	for _, path := range paths {
		data = packIDs(data, path[1:])
	}
	s.packed = data
	s.replace(start, []row{{start, 0, data}})
}
