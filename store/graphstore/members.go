package graphstore

import (
	"context"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rrw"
)

// A MemberEdit changes the number of walks that hold both a vertex and a member at one level.
type MemberEdit struct {
	Member rrw.ID
	Walks  int32
	Level  uint8
}

// WriteMembers applies edits, keyed and sorted by vertex. If the scope is a whole range, they
// replace all its clusters. With logged, what changes goes to the feed under this update's id.
func (t *Tables) WriteMembers(ctx context.Context, scope Scope, edits []radix.Record[MemberEdit], logged bool) error {
	format := listFormat[rrw.Member, MemberEdit]{
		table:     Members,
		place:     func(member *rrw.Member) uint64 { return member.ID },
		editPlace: func(edit *MemberEdit) uint64 { return edit.Member },
		pack: func(data []byte, members []rrw.Member) []byte {
			return codec.PackMembers(data, members, t.settings.MinLevel)
		},
		unpack: codec.UnpackMembers,
		apply:  applyMemberEdits,
	}
	log := changeLog{minLevel: t.settings.MinLevel}
	if logged {
		format.changed = log.compare
	}
	if err := format.write(ctx, t, scope, edits); err != nil {
		return err
	}
	return writeLog(t.tx, t.updateID, "packed_changes", log.rows, log.bytes)
}

func applyMemberEdits(edited, members []rrw.Member, edits []radix.Record[MemberEdit]) []rrw.Member {
	for id, group := range radix.Groups(edits) {
		before := 0
		for before < len(members) && members[before].ID < id {
			before++
		}
		edited, members = append(edited, members[:before]...), members[before:]
		member := rrw.Member{ID: id}
		if len(members) > 0 && members[0].ID == id {
			member, members = members[0], members[1:]
		}
		for i := range group {
			member.Walks[group[i].Value.Level] += group[i].Value.Walks
		}
		if member.Level() >= 0 {
			edited = append(edited, member)
		}
	}
	return append(edited, members...)
}
