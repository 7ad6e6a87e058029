// Package spill holds more data than fits in memory: what is over a budget goes to scratch files.
package spill

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// A Space is the memory that a set of files and shuffles share.
type Space struct {
	free     atomic.Int64
	runBytes int

	mu    sync.Mutex
	files []*File
}

// NewSpace returns a space that keeps up to resident bytes in memory, and whose writers each
// gather runBytes before they hand them over.
func NewSpace(resident int64, runBytes int) *Space {
	s := &Space{runBytes: runBytes}
	s.free.Store(resident)
	return s
}

// Close releases every file of the space.
func (s *Space) Close() {
	for _, f := range s.files {
		f.Close()
	}
}

// A File stores blocks of bytes. It is safe for concurrent use.
type File struct {
	space *Space

	mu       sync.Mutex
	disk     *os.File
	size     int64
	resident int64
}

// NewFile returns an empty file, which touches the disk only once the space is full.
func (s *Space) NewFile() *File {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := &File{space: s}
	s.files = append(s.files, f)
	return f
}

// A Block is the bytes of one call to [File.Put].
type Block struct {
	memory []byte
	disk   *os.File
	offset int64
	size   int
}

// Put stores data. If the block is [Block.Resident], it owns data from now on.
func (f *File) Put(data []byte) (Block, error) {
	block, err := f.reserve(data)
	if err == nil && !block.Resident() {
		_, err = block.disk.WriteAt(data, block.offset)
	}
	if err != nil {
		return Block{}, fmt.Errorf("write a scratch file (TMPDIR chooses the folder): %w", err)
	}
	return block, nil
}

func (f *File) reserve(data []byte) (Block, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	held := int64(cap(data))
	if f.space.free.Add(-held) >= 0 {
		f.resident += held
		return Block{memory: data, size: len(data)}, nil
	}
	f.space.free.Add(held)
	if f.disk == nil {
		disk, err := os.CreateTemp("", "rrwd-")
		if err != nil {
			return Block{}, err
		}
		// Without a name, the file is gone even after a kill. Windows refuses; Close tries again.
		_ = os.Remove(disk.Name())
		f.disk = disk
	}
	block := Block{disk: f.disk, offset: f.size, size: len(data)}
	f.size += int64(len(data))
	return block, nil
}

// Close gives the file's memory and disk space back. Its blocks must not be read afterwards.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.space.free.Add(f.resident)
	if f.disk != nil {
		_ = f.disk.Close()
		_ = os.Remove(f.disk.Name())
	}
	f.disk, f.resident = nil, 0
}

// Resident reports whether the block stayed in memory.
func (b Block) Resident() bool { return b.disk == nil }

// Bytes returns the whole block, which the caller must not change.
func (b Block) Bytes() ([]byte, error) {
	if b.Resident() {
		return b.memory, nil
	}
	data := make([]byte, b.size)
	return data, b.readAt(data, 0)
}

func (b Block) readAt(data []byte, offset int) error {
	if b.Resident() {
		copy(data, b.memory[offset:])
		return nil
	}
	if _, err := b.disk.ReadAt(data, b.offset+int64(offset)); err != nil {
		return fmt.Errorf("read a scratch file: %w", err)
	}
	return nil
}
