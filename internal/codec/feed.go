package codec

import (
	"iter"

	"github.com/rrwd/rrwd/rrw"
)

// A Tie is how one vertex stands in the cluster of another. The zero value is no member.
type Tie struct{ Level, Support int }

// A Change says that a member joined or left a cluster, or changed its level.
type Change struct {
	Member   rrw.ID
	Old, New Tie
}

// PackChange writes
//
//	member (8) | old level (1), support (4) | new level (1), support (4)
//
// where level 255 and support 0 mean no member.
func PackChange(data []byte, change Change) []byte {
	data = bigEndian.AppendUint64(data, change.Member)
	for _, tie := range [...]Tie{change.Old, change.New} {
		if tie.Support == 0 {
			tie.Level = 255
		}
		data = bigEndian.AppendUint32(append(data, byte(tie.Level)), uint32(tie.Support))
	}
	return data
}

// Changes yields what calls of [PackChange] wrote.
func Changes(data []byte) iter.Seq[Change] {
	const tieBytes, changeBytes = 5, idBytes + 10
	return func(yield func(Change) bool) {
		for rest := data; len(rest) >= changeBytes; rest = rest[changeBytes:] {
			if !yield(Change{bigEndian.Uint64(rest), unpackTie(rest[idBytes:]), unpackTie(rest[idBytes+tieBytes:])}) {
				return
			}
		}
	}
}

func unpackTie(data []byte) Tie {
	if support := bigEndian.Uint32(data[1:]); support > 0 {
		return Tie{int(data[0]), int(support)}
	}
	return Tie{}
}

// PackGains writes a vertex (8) and what it gained in an update (4): baskets, or else edges that
// became heavier.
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
