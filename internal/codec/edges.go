package codec

import (
	"math"
	"math/bits"
	"slices"

	"github.com/rrwd/rrwd/rrw"
)

const (
	arcHeaderBytes  = 2
	tierHeaderBytes = 12
)

// ArcPart returns the part that holds an arc of a neighbourhood with so many tiers. Part 0 is the
// top tier. The arcs of the first tier, which has every edge, are the parts from 1, and those of
// the tiers in between have negative parts.
func ArcPart(arc rrw.Arc, tiers int) int32 {
	switch arc.Tier {
	case tiers - 1:
		return 0
	case 0:
		return int32(1 + arc.Index)
	}
	return -int32(arc.Tier<<24 | arc.Index)
}

// PackArc writes
//
//	weight width (1) | lower tiers (1) | for each: its arcs (4), the next tier's threshold (8) | edges
//
// An edge is an id (8) and the leading bytes of its weight, since whole numbers end in zeros. Only
// the top tier's row describes the tiers; for any other row, tiers is nil.
func PackArc(data []byte, edges []rrw.Neighbour, tiers []rrw.Tier) []byte {
	var usedBits uint64
	for _, edge := range edges {
		usedBits |= math.Float64bits(edge.Weight)
	}
	width := 8 - bits.TrailingZeros64(usedBits)/8
	data = append(data, byte(width), byte(max(len(tiers)-1, 0)))
	for i := 1; i < len(tiers); i++ {
		data = bigEndian.AppendUint32(data, uint32(len(tiers[i-1].Arcs)))
		data = bigEndian.AppendUint64(data, math.Float64bits(tiers[i].Above))
	}
	// Each weight is written whole, and the next edge overwrites its trailing zeros.
	end := len(data)
	data = slices.Grow(data, len(edges)*(idBytes+width)+8)
	for _, edge := range edges {
		entry := data[end : end+16]
		bigEndian.PutUint64(entry, edge.ID)
		bigEndian.PutUint64(entry[idBytes:], math.Float64bits(edge.Weight))
		end += idBytes + width
	}
	return data[:end]
}

// arcEntries returns the packed edges of a row and the size of each, which is 0 if the row is malformed.
func arcEntries(data []byte) (entries []byte, size int) {
	if len(data) < arcHeaderBytes || data[0] > 8 || len(data) < arcHeaderBytes+tierHeaderBytes*int(data[1]) {
		return nil, 0
	}
	entries, size = data[arcHeaderBytes+tierHeaderBytes*int(data[1]):], idBytes+int(data[0])
	if len(entries)%size != 0 {
		return nil, 0
	}
	return entries, size
}

// ArcLength returns the number of edges in a row.
func ArcLength(data []byte) int {
	entries, size := arcEntries(data)
	return len(entries) / max(size, 1)
}

// UnpackArc reads the edges that [PackArc] wrote. For a well-formed row they are never nil.
func UnpackArc(edges []rrw.Neighbour, data []byte) (_ []rrw.Neighbour, ok bool) {
	entries, size := arcEntries(data)
	if size == 0 {
		return nil, false
	}
	if edges == nil {
		edges = make([]rrw.Neighbour, 0, len(entries)/size)
	}
	droppedBits := uint(16-size) * 8
	for ; len(entries) > 0; entries = entries[size:] {
		// The entry's last eight bytes end with the weight, and the shift pushes the id out of them.
		weight := math.Float64frombits(bigEndian.Uint64(entries[size-8:]) << droppedBits)
		edges = append(edges, rrw.Neighbour{ID: bigEndian.Uint64(entries), Weight: weight})
	}
	return edges, true
}

// UnpackTiers reads part 0 of a neighbourhood: the top tier with its edges, and the lower tiers
// with arcs that are not loaded yet.
func UnpackTiers(data []byte) (_ []rrw.Tier, ok bool) {
	top, ok := UnpackArc(nil, data)
	if !ok {
		return nil, false
	}
	tiers := make([]rrw.Tier, 1+int(data[1]))
	for i := range len(tiers) - 1 {
		header := data[arcHeaderBytes+tierHeaderBytes*i:]
		tiers[i].Arcs = make([][]rrw.Neighbour, bigEndian.Uint32(header))
		tiers[i+1].Above = math.Float64frombits(bigEndian.Uint64(header[4:]))
	}
	tiers[len(tiers)-1].Arcs = [][]rrw.Neighbour{top}
	return tiers, true
}
