package codec

import (
	"math"

	"github.com/rrwd/rrwd/rrw"
)

// PackMembers writes the members of a cluster from the lowest level that is stored, as
//
//	support width (1) | lowest level (1) | for each: its id (8), its level (1), its support at each level
//
// With a support for every level, SQL reads a cluster at any of them without adding up.
func PackMembers(data []byte, members []rrw.Member, lowest int) []byte {
	var most int32
	for i := range members {
		most = max(most, members[i].Support(lowest))
	}
	width := 4
	if most <= math.MaxUint8 {
		width = 1
	} else if most <= math.MaxUint16 {
		width = 2
	}
	data = append(data, byte(width), byte(lowest))
	for i := range members {
		member := &members[i]
		data = append(bigEndian.AppendUint64(data, member.ID), byte(member.Level()))
		support := member.Support(lowest)
		for _, walks := range member.Walks[lowest:] {
			for shift := 8 * (width - 1); shift >= 0; shift -= 8 {
				data = append(data, byte(support>>shift))
			}
			support -= walks
		}
	}
	return data
}

// UnpackMembers reads what [PackMembers] wrote.
func UnpackMembers(members []rrw.Member, data []byte) (_ []rrw.Member, ok bool) {
	if len(data) < 2 || data[1] > rrw.Levels {
		return members, false
	}
	width, lowest := int(data[0]), int(data[1])
	size := idBytes + 1 + (rrw.Levels-lowest)*width
	for data = data[2:]; len(data) >= size; data = data[size:] {
		member := rrw.Member{ID: bigEndian.Uint64(data)}
		var supportAbove int32
		for level := rrw.Levels - 1; level >= lowest; level-- {
			var support int32
			for _, b := range data[idBytes+1+(level-lowest)*width:][:width] {
				support = support<<8 | int32(b)
			}
			member.Walks[level], supportAbove = support-supportAbove, support
		}
		members = append(members, member)
	}
	return members, len(data) == 0
}
