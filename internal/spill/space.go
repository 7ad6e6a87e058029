// Package spill holds more data than fits in memory: what is over a budget goes to a scratch file.
package spill

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
)

// ErrScratch marks a failure to make or extend the scratch file.
var ErrScratch = errors.New("write a scratch file (TMPDIR chooses the folder)")

const pageBytes = 256 << 10

// A page is in memory, or else at an offset of the scratch file.
type page struct {
	memory []byte
	offset int64
}

// A Space hands out pages, and takes them back to be used again: the first write to new memory or
// a new part of a file is far slower than later ones. It is safe for concurrent use.
type Space struct {
	runBytes int

	mu                   sync.Mutex
	memoryLeft           int64 // of the memory budget
	freeMemory, freeDisk []page
	disk                 *os.File
	diskBytes            int64
}

// NewSpace returns a space that keeps up to resident bytes in memory, and whose writers each
// gather runBytes before they hand them over. It touches the disk only once its memory is full.
func NewSpace(resident int64, runBytes int) *Space {
	return &Space{memoryLeft: resident, runBytes: runBytes}
}

// Close removes the scratch file.
func (s *Space) Close() {
	if s.disk != nil {
		_ = s.disk.Close()
		_ = os.Remove(s.disk.Name())
	}
}

// allocate returns a page for size bytes. Well under a page, it allocates only that much memory, so
// that small updates use little.
func (s *Space) allocate(size int) (page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if size > pageBytes/4 {
		size = pageBytes
		if last := len(s.freeMemory) - 1; last >= 0 {
			p := s.freeMemory[last]
			s.freeMemory = s.freeMemory[:last]
			return p, nil
		}
	}
	if s.memoryLeft >= int64(size) {
		s.memoryLeft -= int64(size)
		return page{memory: make([]byte, size)}, nil
	}
	if last := len(s.freeDisk) - 1; last >= 0 {
		p := s.freeDisk[last]
		s.freeDisk = s.freeDisk[:last]
		return p, nil
	}
	if s.disk == nil {
		disk, err := os.CreateTemp("", "rrwd-")
		if err != nil {
			return page{}, err
		}
		// Without a name, the file is gone even after a kill. Windows refuses; Close tries again.
		_ = os.Remove(disk.Name())
		s.disk = disk
	}
	s.diskBytes += pageBytes
	return page{offset: s.diskBytes - pageBytes}, nil
}

// A Block is the bytes of one call to [Space.Put].
type Block struct {
	space *Space
	pages []page
	freed int // how many of the first pages have been given back
}

// Put stores a copy of data.
func (s *Space) Put(data []byte) (Block, error) {
	block := Block{space: s}
	for piece := range slices.Chunk(data, pageBytes) {
		p, err := s.allocate(len(piece))
		if p.memory != nil {
			copy(p.memory, piece)
		} else if err == nil {
			_, err = s.disk.WriteAt(piece, p.offset)
		}
		if err != nil {
			return Block{space: s}, fmt.Errorf("%w: %w", ErrScratch, err)
		}
		block.pages = append(block.pages, p)
	}
	return block, nil
}

// ReadAt fills data from an offset of the block.
func (b *Block) ReadAt(data []byte, offset int) error {
	for len(data) > 0 {
		p, at := b.pages[offset/pageBytes], offset%pageBytes
		piece := data[:min(len(data), pageBytes-at)]
		if p.memory != nil {
			copy(piece, p.memory[at:])
		} else if _, err := b.space.disk.ReadAt(piece, p.offset+int64(at)); err != nil {
			return fmt.Errorf("read a scratch file: %w", err)
		}
		data, offset = data[len(piece):], offset+len(piece)
	}
	return nil
}

// Free gives the block's pages back. It must not be used afterwards.
func (b *Block) Free() { b.freeBefore(len(b.pages) * pageBytes) }

func (b *Block) freeBefore(offset int) {
	s := b.space
	s.mu.Lock()
	defer s.mu.Unlock()
	for ; b.freed < min(offset/pageBytes, len(b.pages)); b.freed++ {
		switch p := b.pages[b.freed]; len(p.memory) {
		case 0:
			s.freeDisk = append(s.freeDisk, p)
		case pageBytes:
			s.freeMemory = append(s.freeMemory, p)
		default:
			s.memoryLeft += int64(len(p.memory))
		}
	}
}
