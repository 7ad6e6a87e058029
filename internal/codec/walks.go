package codec

import "github.com/rrwd/rrwd/rrw"

// PackWalks writes the paths from one start, none of which is empty, as
//
//	walks (2) | for each: the steps up to its end (2) | for each step: the id it leads to (8)
func PackWalks(data []byte, paths []rrw.Path) []byte {
	data = bigEndian.AppendUint16(data, uint16(len(paths)))
	steps := 0
	for _, path := range paths {
		steps += len(path) - 1
		data = bigEndian.AppendUint16(data, uint16(steps))
	}
	for _, path := range paths {
		data = PackIDs(data, path[1:])
	}
	return data
}

// UnpackWalks reads what [PackWalks] wrote into paths, which has one for each walk. It reuses their memory.
func UnpackWalks(paths []rrw.Path, start rrw.ID, data []byte) (ok bool) {
	headerBytes := 2 + 2*len(paths)
	if len(data) < headerBytes || len(data) != headerBytes+idBytes*int(bigEndian.Uint16(data[headerBytes-2:])) {
		return false
	}
	from := headerBytes
	for number := range paths {
		to := headerBytes + idBytes*int(bigEndian.Uint16(data[2+2*number:]))
		if to < from || to > len(data) {
			return false
		}
		paths[number], _ = UnpackIDs(append(paths[number][:0], start), data[from:to])
		from = to
	}
	return true
}

// PackVisits writes for each visit
//
//	the walk's start (8) | its number (10 bits) and the visit's origin (22 bits)
func PackVisits(data []byte, visits []rrw.Visit) []byte {
	for _, visit := range visits {
		data = bigEndian.AppendUint64(data, visit.Start)
		data = bigEndian.AppendUint32(data, uint32(visit.Number)<<rrw.OriginBits|uint32(visit.Origin))
	}
	return data
}

// UnpackVisits reads what [PackVisits] wrote.
func UnpackVisits(visits []rrw.Visit, data []byte) (_ []rrw.Visit, ok bool) {
	const visitBytes = 12
	for ; len(data) >= visitBytes; data = data[visitBytes:] {
		packed := bigEndian.Uint32(data[idBytes:])
		walk := rrw.Walk{Start: bigEndian.Uint64(data), Number: uint16(packed >> rrw.OriginBits)}
		visits = append(visits, rrw.Visit{Walk: walk, Origin: rrw.Origin(packed % (1 << rrw.OriginBits))})
	}
	return visits, len(data) == 0
}
