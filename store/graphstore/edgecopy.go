package graphstore

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
)

// An EdgeCopy is edge rows kept outside the database, in order of vertex. A build walks over such
// copies, which spares the server from sending the graph again for every step.
type EdgeCopy struct {
	data     *[]byte // until it is sealed
	block    spill.Block
	sections []section
}

// A section is the rows of some vertices, which are read together.
type section struct {
	last rrw.ID
	end  int
}

const (
	sectionBytes = 16 << 10
	// A copied row is its vertex (8), its part (4), the length of its data (4) and the data.
	copyHeader = 16
)

var copyBuffers = sync.Pool{New: func() any { return new([]byte) }}

// NewEdgeCopy returns an empty copy, for [EdgeRows.Put] to fill.
func NewEdgeCopy() *EdgeCopy {
	data, _ := copyBuffers.Get().(*[]byte)
	*data = (*data)[:0]
	return &EdgeCopy{data: data}
}

func (c *EdgeCopy) start(section int) int {
	if section == 0 {
		return 0
	}
	return c.sections[section-1].end
}

func (c *EdgeCopy) add(vertex rrw.ID, rows []row) {
	data := *c.data
	for _, r := range rows {
		data = binary.BigEndian.AppendUint64(data, vertex)
		data = binary.BigEndian.AppendUint32(data, uint32(r.part))
		data = binary.BigEndian.AppendUint32(data, uint32(len(r.data)))
		data = append(data, r.data...)
	}
	*c.data = data
	if last := len(c.sections) - 1; last >= 0 && len(data)-c.start(last) <= sectionBytes {
		c.sections = c.sections[:last]
	}
	c.sections = append(c.sections, section{vertex, len(data)})
}

// Seal moves the copy into a space, from where it can be read.
func (c *EdgeCopy) Seal(space *spill.Space) (err error) {
	c.block, err = space.Put(*c.data)
	copyBuffers.Put(c.data)
	c.data = nil
	return err
}

// Free drops a sealed copy.
func (c *EdgeCopy) Free() { c.block.Free() }

// A CopyReader reads the neighbourhoods of a copy, one after another in order of vertex.
type CopyReader struct {
	*EdgeCopy
	seed   rrw.Seed
	next   int // section
	buffer []byte
	unread []byte
	rows   []row
}

// Reader returns a reader at the start of a sealed copy.
func (c *EdgeCopy) Reader(seed rrw.Seed) *CopyReader { return &CopyReader{EdgeCopy: c, seed: seed} }

// Top moves on to a vertex, and returns its neighbourhood with only the top tier loaded.
func (r *CopyReader) Top(vertex rrw.ID) (*rrw.Neighbourhood, error) {
	if r.next == 0 || r.sections[r.next-1].last < vertex {
		for r.next < len(r.sections) && r.sections[r.next].last < vertex {
			r.next++
		}
		r.unread = nil
		if r.next < len(r.sections) {
			start := r.start(r.next)
			r.buffer = slices.Grow(r.buffer[:0], r.sections[r.next].end-start)
			r.unread = r.buffer[:r.sections[r.next].end-start]
			if err := r.block.ReadAt(r.unread, start); err != nil {
				return nil, err
			}
			r.next++
		}
	}
	r.rows = r.rows[:0]
	for len(r.unread) > 0 && binary.BigEndian.Uint64(r.unread) <= vertex {
		end := copyHeader + binary.BigEndian.Uint32(r.unread[12:])
		if binary.BigEndian.Uint64(r.unread) == vertex {
			r.rows = append(r.rows, row{vertex, int32(binary.BigEndian.Uint32(r.unread[8:])), r.unread[copyHeader:end]})
		}
		r.unread = r.unread[end:]
	}
	return unpackTop(r.seed, vertex, findPart(r.rows, 0))
}

// Fill loads an arc of the neighbourhood that Top returned last, and reports whether its row is well
// formed.
func (r *CopyReader) Fill(n *rrw.Neighbourhood, arc rrw.Arc) bool { return arcOf{n, arc}.fill(r.rows) }
