package store

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rrw"
)

// A TieEdit changes the number of walks that tie a member to a vertex at one level.
type TieEdit struct {
	Member rrw.ID
	Walks  int32
	Level  uint8
}

// WriteMembers applies edits, keyed and sorted by vertex. If the scope is a whole range, they
// replace all its clusters. With logged, what changes goes to the feed under this update's id.
func (t *Tx) WriteMembers(ctx context.Context, scope Scope, edits []radix.Record[TieEdit], logged bool) error {
	format := listFormat[rrw.Tie, TieEdit]{
		table:     Members,
		place:     func(tie *rrw.Tie) uint64 { return tie.Member },
		editPlace: func(edit *TieEdit) uint64 { return edit.Member },
		pack:      func(data []byte, ties []rrw.Tie) []byte { return packTies(data, ties, t.Settings.MinLevel) },
		unpack:    unpackTies,
		apply:     applyTieEdits,
	}
	log := changeLog{minLevel: t.Settings.MinLevel}
	if logged {
		format.changed = log.compare
	}
	if err := format.write(ctx, t, scope, edits); err != nil {
		return err
	}
	return t.writeLog("packed_changes", log.rows, log.bytes)
}

// packTies writes
//
//	support width (1) | lowest level (1) | for each: member (8), level (1), support at each level
//
// With a support for every level from the lowest, SQL reads a cluster at any of them directly.
func packTies(data []byte, ties []rrw.Tie, lowest int) []byte {
	var most int32
	for i := range ties {
		most = max(most, ties[i].Support(lowest))
	}
	width := 4
	if most <= math.MaxUint8 {
		width = 1
	} else if most <= math.MaxUint16 {
		width = 2
	}
	data = append(data, byte(width), byte(lowest))
	for i := range ties {
		tie := &ties[i]
		data = append(binary.BigEndian.AppendUint64(data, tie.Member), byte(tie.Level()))
		support := tie.Support(lowest)
		for _, walks := range tie.Walks[lowest:] {
			for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
				data = append(data, byte(support>>shift))
			}
			support -= walks
		}
	}
	return data
}

func unpackTies(ties []rrw.Tie, data []byte) ([]rrw.Tie, bool) {
	if len(data) < 2 || data[1] > rrw.Levels {
		return ties, false
	}
	width, lowest := int(data[0]), int(data[1])
	size := idBytes + 1 + (rrw.Levels-lowest)*width
	for data = data[2:]; len(data) >= size; data = data[size:] {
		tie := rrw.Tie{Member: binary.BigEndian.Uint64(data)}
		var above int32
		for level := rrw.Levels - 1; level >= lowest; level-- {
			var support int32
			for _, b := range data[idBytes+1+(level-lowest)*width:][:width] {
				support = support<<8 | int32(b)
			}
			tie.Walks[level], above = support-above, support
		}
		ties = append(ties, tie)
	}
	return ties, len(data) == 0
}

func applyTieEdits(edited, ties []rrw.Tie, edits []radix.Record[TieEdit]) []rrw.Tie {
	for member, group := range radix.Groups(edits) {
		before := 0
		for before < len(ties) && ties[before].Member < member {
			before++
		}
		edited, ties = append(edited, ties[:before]...), ties[before:]
		tie := rrw.Tie{Member: member}
		if len(ties) > 0 && ties[0].Member == member {
			tie, ties = ties[0], ties[1:]
		}
		for i := range group {
			tie.Walks[group[i].Value.Level] += group[i].Value.Walks
		}
		if tie.Level() >= 0 {
			edited = append(edited, tie)
		}
	}
	return append(edited, ties...)
}
