package spill

import (
	"iter"
	"maps"
	"slices"
)

// Bins sort records of any length into numbered bins, for one goroutine.
type Bins struct {
	space    *Space
	buffered map[int64][]byte
	bytes    int
	pieces   map[int64][]piece
}

// A piece is the records that one block has of one bin.
type piece struct {
	block        *Block
	offset, size int
}

// NewBins returns empty bins.
func NewBins(space *Space) *Bins {
	return &Bins{space: space, buffered: make(map[int64][]byte), pieces: make(map[int64][]piece)}
}

// Add appends a copy of a record to a bin.
func (b *Bins) Add(bin int64, record []byte) error {
	b.buffered[bin] = append(b.buffered[bin], record...)
	b.bytes += len(record)
	if b.bytes < b.space.runBytes {
		return nil
	}
	return b.Seal()
}

// Seal makes all that was added readable.
func (b *Bins) Seal() (err error) {
	block, data := new(Block), make([]byte, 0, b.bytes)
	for bin, records := range b.buffered {
		b.pieces[bin] = append(b.pieces[bin], piece{block, len(data), len(records)})
		data = append(data, records...)
	}
	clear(b.buffered)
	b.bytes = 0
	*block, err = b.space.Put(data)
	return err
}

// Filled lists the bins that have sealed records, in order.
func (b *Bins) Filled() []int64 { return slices.Sorted(maps.Keys(b.pieces)) }

// Read yields the records of some bins in the order in which they were added, several at a time.
// The bytes must not be kept.
func (b *Bins) Read(bins []int64) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		var data []byte
		for _, bin := range bins {
			for _, p := range b.pieces[bin] {
				data = resize(data, p.size)
				err := p.block.ReadAt(data, p.offset)
				if !yield(data, err) || err != nil {
					return
				}
			}
		}
	}
}
