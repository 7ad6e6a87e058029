// Package codec turns the lists that rrwd stores into the bytes of packed rows, and back. These
// bytes are the stored format, which migrations/api/unpack.sql reads too.
//
// Numbers are big-endian, and the layouts here give sizes in bytes. A Pack function appends to
// data. An Unpack function appends to a buffer, and reports whether the row was well formed.
package codec

import (
	"encoding/binary"

	"github.com/rrwd/rrwd/rrw"
)

const idBytes = 8

var bigEndian = binary.BigEndian

// PackIDs writes each id (8).
func PackIDs(data []byte, ids []rrw.ID) []byte {
	for _, id := range ids {
		data = bigEndian.AppendUint64(data, id)
	}
	return data
}

// UnpackIDs reads what [PackIDs] wrote.
func UnpackIDs(ids []rrw.ID, data []byte) (_ []rrw.ID, ok bool) {
	for ; len(data) >= idBytes; data = data[idBytes:] {
		ids = append(ids, bigEndian.Uint64(data))
	}
	return ids, len(data) == 0
}

// PackPartCount writes the number of parts (4) that a list is cut into. Every row of such a list begins
// with it, so that any one row tells which part holds an entry.
func PackPartCount(data []byte, parts int) []byte { return bigEndian.AppendUint32(data, uint32(parts)) }

// UnpackPartCount reads what [PackPartCount] wrote, and returns the rest of the row.
func UnpackPartCount(data []byte) (parts int, entries []byte, ok bool) {
	if len(data) < 4 {
		return 0, nil, false
	}
	return int(bigEndian.Uint32(data)), data[4:], true
}

// PackPopularity writes the exponent (2) of a vertex's rounded total weight.
func PackPopularity(data []byte, popularity rrw.Popularity) []byte {
	return bigEndian.AppendUint16(data, uint16(popularity))
}

// UnpackPopularity reads what [PackPopularity] wrote.
func UnpackPopularity(data []byte) (_ rrw.Popularity, ok bool) {
	if len(data) != 2 {
		return 0, false
	}
	return rrw.Popularity(bigEndian.Uint16(data)), true
}
