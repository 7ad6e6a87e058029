package codec

import (
	"iter"

	"github.com/rrwd/rrwd/rrw"
)

// A MemberState is the level and support of one vertex in the cluster of another. The zero value means
// that it is not a member.
type MemberState struct{ Level, Support int }

// A Change says that a member joined or left a cluster, or changed its level.
type Change struct {
	Member   rrw.ID
	Old, New MemberState
}

// PackChange writes
//
//	member (8) | old level (1), support (4) | new level (1), support (4)
//
// where level 255 and support 0 mean no member.
func PackChange(data []byte, change Change) []byte {
	data = bigEndian.AppendUint64(data, change.Member)
	for _, state := range [...]MemberState{change.Old, change.New} {
		if state.Support == 0 {
			state.Level = 255
		}
		data = bigEndian.AppendUint32(append(data, byte(state.Level)), uint32(state.Support))
	}
	return data
}

// Changes yields what calls of [PackChange] wrote.
func Changes(data []byte) iter.Seq[Change] {
	const stateBytes, changeBytes = 5, idBytes + 10
	return func(yield func(Change) bool) {
		for rest := data; len(rest) >= changeBytes; rest = rest[changeBytes:] {
			if !yield(Change{bigEndian.Uint64(rest), unpackMemberState(rest[idBytes:]), unpackMemberState(rest[idBytes+stateBytes:])}) {
				return
			}
		}
	}
}

func unpackMemberState(data []byte) MemberState {
	if support := bigEndian.Uint32(data[1:]); support > 0 {
		return MemberState{int(data[0]), int(support)}
	}
	return MemberState{}
}

// PackGains writes a vertex (8) and its gains in one update (4). Those are the baskets that it joined or,
// in a graph made from edges, its edges that became heavier.
func PackGains(data []byte, vertex rrw.ID, gains int) []byte {
	return bigEndian.AppendUint32(bigEndian.AppendUint64(data, vertex), uint32(gains))
}

// Gains yields what calls of [PackGains] wrote.
func Gains(data []byte) iter.Seq2[rrw.ID, int] {
	const entryBytes = idBytes + 4
	return func(yield func(rrw.ID, int) bool) {
		for rest := data; len(rest) >= entryBytes; rest = rest[entryBytes:] {
			if !yield(bigEndian.Uint64(rest), int(bigEndian.Uint32(rest[idBytes:]))) {
				return
			}
		}
	}
}
