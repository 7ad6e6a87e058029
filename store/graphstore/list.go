package graphstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A listFormat describes a table whose lists are edited a few entries at a time. Entries are
// sorted by a hash, their place, and each of a list's n parts holds an nth of all places. Every row
// begins with n, so part 0 tells where any entry is.
type listFormat[Entry, Edit any] struct {
	table     Table
	place     func(*Entry) uint64
	editPlace func(*Edit) uint64
	pack      func(data []byte, entries []Entry) []byte
	// unpack appends the entries of a row, and reports whether it is well formed.
	unpack func(entries []Entry, data []byte) ([]Entry, bool)
	// apply appends to edited what edits, keyed and sorted by place, make of a vertex's entries.
	apply func(edited, entries []Entry, edits []radix.Record[Edit]) []Entry

	// If changed is set, it is called with the entries of each part or list before and after its edits. If
	// emptied is set, it is called for each list that has edits and ends up empty.
	changed func(vertex rrw.ID, before, after []Entry)
	emptied func(vertex rrw.ID)
}

// partEntries is the mean size of a part that is newly cut.
const partEntries = 64

// fits reports whether a part with so many entries can stay as it is. If not, its list is cut again.
func fits(entries, parts int) bool {
	if parts == 1 {
		return entries > 0 && entries <= 2*partEntries
	}
	return entries >= partEntries/8 && entries <= 3*partEntries
}

func damagedList(table Table, vertex rrw.ID) error {
	return fmt.Errorf("%w: %s of vertex %d cannot be read", fault.ErrDamaged, table, int64(vertex))
}

// A listEditor applies edits to the lists of some vertices.
type listEditor[Entry, Edit any] struct {
	*rowSet
	listFormat[Entry, Edit]

	entries, edited []Entry
	packed          []byte
	rows            []row
}

// An editedList is the edits of one vertex, keyed by place.
type editedList[Edit any] struct {
	vertex rrw.ID
	edits  []radix.Record[Edit]
}

// write applies edits, which are keyed and sorted by vertex. If the scope is a whole range, they
// apply to empty lists and replace all that it holds.
func (f listFormat[Entry, Edit]) write(ctx context.Context, t *Tables, scope Scope, edits []radix.Record[Edit]) error {
	var lists []editedList[Edit]
	var sorter radix.Sorter[Edit]
	for vertex, group := range radix.Groups(edits) {
		sorter.SortBy(group, f.editPlace)
		lists = append(lists, editedList[Edit]{vertex, group})
	}
	s := &listEditor[Entry, Edit]{rowSet: t.newRowSet(f.table), listFormat: f}
	var err error
	if scope.whole {
		err = s.rebuild(ctx, scope, lists)
	} else {
		err = s.edit(ctx, lists)
	}
	if err != nil {
		return err
	}
	return s.Write()
}

func (s *listEditor[Entry, Edit]) rebuild(ctx context.Context, scope Scope, lists []editedList[Edit]) error {
	if err := s.load(ctx, scope); err != nil {
		return err
	}
	for _, list := range lists {
		if err := s.rebuildList(list); err != nil {
			return err
		}
	}
	for _, vertex := range s.Vertices() { // those that are left
		if err := s.rebuildList(editedList[Edit]{vertex: vertex}); err != nil {
			return err
		}
	}
	return nil
}

func (s *listEditor[Entry, Edit]) rebuildList(list editedList[Edit]) error {
	s.edited = s.apply(s.edited[:0], nil, list.edits)
	if s.changed != nil {
		s.entries = s.entries[:0]
		for _, r := range s.stored[list.vertex] {
			if err := s.read(list.vertex, r.data); err != nil {
				return err
			}
		}
		s.changed(list.vertex, s.entries, s.edited)
	}
	s.replaceList(list.vertex, s.edited)
	return nil
}

// each calls use with the entries of each vertex of a scope that has any.
func (f listFormat[Entry, Edit]) each(ctx context.Context, t *Tables, scope Scope, fresh store.Freshness, use func(rrw.ID, []Entry)) error {
	s := &listEditor[Entry, Edit]{rowSet: t.newRowSet(f.table), listFormat: f}
	s.fresh = fresh
	if err := s.load(ctx, scope); err != nil {
		return err
	}
	for vertex, rows := range s.stored {
		s.entries = s.entries[:0]
		for _, r := range rows {
			if err := s.read(vertex, r.data); err != nil {
				return err
			}
		}
		use(vertex, s.entries)
	}
	return nil
}

func (s *listEditor[Entry, Edit]) edit(ctx context.Context, lists []editedList[Edit]) error {
	if err := s.loadEditedParts(ctx, lists); err != nil {
		return err
	}
	// A list with a part that no longer fits is read whole and cut again.
	var unfit []rrw.ID
	pending := make(map[rrw.ID][]row)
	for _, list := range lists {
		rows, fit, err := s.editParts(list)
		if err != nil {
			return err
		}
		if !fit {
			unfit, pending[list.vertex] = append(unfit, list.vertex), rows
			continue
		}
		for _, r := range rows {
			s.put(r, findPart(s.stored[r.vertex], r.part))
		}
	}
	partial := slices.DeleteFunc(slices.Clone(unfit), func(vertex rrw.ID) bool { return s.parts(vertex) == 1 })
	if err := s.load(ctx, Only(partial)); err != nil {
		return err
	}
	for _, vertex := range unfit {
		s.entries = s.entries[:0]
		for part := range int32(s.parts(vertex)) {
			data := findPart(pending[vertex], part)
			if data == nil {
				data = findPart(s.stored[vertex], part)
			}
			if err := s.read(vertex, data); err != nil {
				return err
			}
		}
		s.replaceList(vertex, s.entries)
	}
	return nil
}

func (s *listEditor[Entry, Edit]) loadEditedParts(ctx context.Context, lists []editedList[Edit]) error {
	var firsts, others columns
	for _, list := range lists {
		firsts.add(row{vertex: list.vertex})
	}
	if err := s.loadParts(ctx, firsts); err != nil {
		return err
	}
	for _, list := range lists {
		parts, last := s.parts(list.vertex), 0
		for i := range list.edits {
			if part := radix.Bucket(list.edits[i].Key, parts); part != last {
				others.add(row{vertex: list.vertex, part: int32(part)})
				last = part
			}
		}
	}
	return s.loadParts(ctx, others)
}

// editParts returns the new rows of the parts that have edits, and whether they all fit.
func (s *listEditor[Entry, Edit]) editParts(list editedList[Edit]) (rows []row, fit bool, err error) {
	stored, parts := s.stored[list.vertex], s.parts(list.vertex)
	s.packed, s.rows, fit = s.packed[:0], s.rows[:0], true
	for edits := list.edits; len(edits) > 0; {
		part, end := radix.Bucket(edits[0].Key, parts), 1
		for end < len(edits) && radix.Bucket(edits[end].Key, parts) == part {
			end++
		}
		s.entries = s.entries[:0]
		if stored != nil {
			if err := s.read(list.vertex, findPart(stored, int32(part))); err != nil {
				return nil, false, err
			}
		}
		s.edited = s.apply(s.edited[:0], s.entries, edits[:end])
		if s.changed != nil {
			s.changed(list.vertex, s.entries, s.edited)
		}
		s.addRow(list.vertex, part, parts, s.edited)
		fit, edits = fit && fits(len(s.edited), parts), edits[end:]
	}
	rows = s.rows
	if !fit {
		s.packed, s.rows = nil, nil // the caller keeps these
	}
	return rows, fit, nil
}

// read appends the entries of a row to s.entries.
func (s *listEditor[Entry, Edit]) read(vertex rrw.ID, data []byte) error {
	_, entries, ok := codec.UnpackPartCount(data)
	if ok {
		s.entries, ok = s.unpack(s.entries, entries)
	}
	if !ok {
		return damagedList(s.rowSet.table, vertex)
	}
	return nil
}

// parts returns the number of parts that a vertex's list is stored in.
func (s *listEditor[Entry, Edit]) parts(vertex rrw.ID) int {
	parts, _, _ := codec.UnpackPartCount(findPart(s.stored[vertex], 0))
	return max(parts, 1)
}

func (s *listEditor[Entry, Edit]) addRow(vertex rrw.ID, part, parts int, entries []Entry) {
	const block = 1 << 20
	if len(s.packed) > block { // growing it would copy all the rows of a long list
		s.packed = make([]byte, 0, block+block/8)
	}
	start := len(s.packed)
	s.packed = s.pack(codec.PackPartCount(s.packed, parts), entries)
	s.rows = append(s.rows, row{vertex, int32(part), s.packed[start:]})
}

// replaceList keeps the stored number of parts if it still suits, so that few rows differ.
func (s *listEditor[Entry, Edit]) replaceList(vertex rrw.ID, entries []Entry) {
	if len(entries) == 0 {
		s.replace(vertex, nil)
		if s.emptied != nil {
			s.emptied(vertex)
		}
		return
	}
	fresh := 1
	if !fits(len(entries), 1) {
		fresh = (len(entries) + partEntries - 1) / partEntries
	}
	if old := s.parts(vertex); old == fresh || !fits(len(entries)/old, old) || !s.cut(vertex, entries, old) {
		s.cut(vertex, entries, fresh)
	}
	s.replace(vertex, s.rows)
}

// cut packs entries into s.rows, and reports whether every part fits.
func (s *listEditor[Entry, Edit]) cut(vertex rrw.ID, entries []Entry, parts int) (fit bool) {
	s.packed, s.rows, fit = s.packed[:0], s.rows[:0], true
	for part := range parts {
		end := len(entries)
		if part < parts-1 {
			for end = 0; end < len(entries) && radix.Bucket(s.place(&entries[end]), parts) == part; {
				end++
			}
		}
		s.addRow(vertex, part, parts, entries[:end])
		fit, entries = fit && fits(end, parts), entries[end:]
	}
	return fit
}
