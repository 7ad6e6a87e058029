package spill

import (
	"cmp"
	"slices"
	"sync"
	"unsafe"

	"github.com/rrwd/rrwd/internal/radix"
)

// A Shuffle takes records in any order and gives them back one [Range] at a time, sorted by key.
// Records are stored as their bytes, so T must hold no pointer.
type Shuffle[T any] struct {
	space     *Space
	readers   sync.Pool
	oversized sync.Mutex // is held while a range far above the usual size is in memory

	mu      sync.Mutex
	runs    []*run
	idle    []*Writer[T]
	drained [buckets + 1]bool
	len     int64
	err     error
}

// A run is a block of records, grouped by bucket.
type run struct {
	block  Block
	starts [buckets + 1]int32
}

// NewShuffle returns an empty shuffle.
func NewShuffle[T any](space *Space) *Shuffle[T] {
	return &Shuffle[T]{space: space}
}

// A Writer adds records to a shuffle, for one goroutine. Records of one writer that share a key
// keep their order.
type Writer[T any] struct {
	shuffle  *Shuffle[T]
	limit    int
	buffered []radix.Record[T]
	grouped  []radix.Record[T]
}

// Writer lends out a writer until its [Writer.Release].
func (s *Shuffle[T]) Writer() *Writer[T] {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.idle) - 1; last >= 0 {
		w := s.idle[last]
		s.idle = s.idle[:last]
		return w
	}
	return &Writer[T]{shuffle: s, limit: max(s.space.runBytes/recordSize[T](), 1)}
}

// Add adds a record. [Shuffle.Seal] reports any failure.
func (w *Writer[T]) Add(key uint64, value T) {
	if len(w.buffered) == cap(w.buffered) {
		w.makeRoom()
	}
	w.buffered = append(w.buffered, radix.Record[T]{Key: key, Value: value})
}

func (w *Writer[T]) makeRoom() {
	if n := len(w.buffered); n < w.limit {
		w.buffered = slices.Grow(w.buffered, min(7*n+32, w.limit-n))
	} else {
		w.flush()
	}
}

// Release hands the writer back, to be used again with what it has buffered.
func (w *Writer[T]) Release() {
	w.shuffle.mu.Lock()
	defer w.shuffle.mu.Unlock()
	w.shuffle.idle = append(w.shuffle.idle, w)
}

func (w *Writer[T]) flush() {
	if len(w.buffered) == 0 {
		return
	}
	r := new(run)
	for i := range w.buffered {
		r.starts[bucket(w.buffered[i].Key)+1]++
	}
	for b := range buckets {
		r.starts[b+1] += r.starts[b]
	}
	next := r.starts
	w.grouped = resize(w.grouped, len(w.buffered))
	for i := range w.buffered {
		b := bucket(w.buffered[i].Key)
		w.grouped[next[b]] = w.buffered[i]
		next[b]++
	}

	s := w.shuffle
	var err error
	r.block, err = s.space.Put(asBytes(w.grouped))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, r)
	s.len += int64(len(w.buffered))
	s.err = cmp.Or(s.err, err)
	w.buffered = w.buffered[:0]
}

// Seal makes all that released writers have added readable.
func (s *Shuffle[T]) Seal() error {
	for _, w := range s.idle {
		w.flush()
	}
	s.idle = nil
	return s.err
}

// Len returns the number of sealed records.
func (s *Shuffle[T]) Len() int64 { return s.len }

// Bytes returns the size of the sealed records.
func (s *Shuffle[T]) Bytes() int64 { return s.len * int64(recordSize[T]()) }

type reader[T any] struct {
	records []radix.Record[T]
	sorter  radix.Sorter[T]
}

// Read calls use with the sealed records of a range, which it may change but must not keep.
func (s *Shuffle[T]) Read(r Range, use func([]radix.Record[T]) error) error {
	s.mu.Lock()
	runs, usual, err := s.runs, int(s.len)*(r.end-r.first)/buckets, s.err
	s.mu.Unlock()
	if err != nil {
		return err
	}
	total := 0
	for _, run := range runs {
		total += int(run.starts[r.end] - run.starts[r.first])
	}
	reading, ok := s.readers.Get().(*reader[T])
	if !ok {
		reading = new(reader[T])
	}
	// A key with a great many records makes its range oversized. Reading those one at a time bounds memory.
	if total*recordSize[T]() > 8*s.space.runBytes && total > 4*usual {
		s.oversized.Lock()
		defer s.oversized.Unlock()
	} else {
		defer s.readers.Put(reading)
	}
	reading.records = resize(reading.records, total)
	rest := reading.records
	for _, run := range runs {
		first, count := int(run.starts[r.first]), run.starts[r.end]-run.starts[r.first]
		if err := run.block.ReadAt(asBytes(rest[:count]), first*recordSize[T]()); err != nil {
			return err
		}
		rest = rest[count:]
	}
	reading.sorter.Sort(reading.records)
	return use(reading.records)
}

// Drain reads a range like [Shuffle.Read], but only once: it frees the pages that no later range needs.
func (s *Shuffle[T]) Drain(r Range, use func([]radix.Record[T]) error) error {
	return s.Read(r, func(records []radix.Record[T]) error {
		s.mu.Lock()
		for b := r.first; b < r.end; b++ {
			s.drained[b] = true
		}
		if undrained := slices.Index(s.drained[:], false); undrained > r.first {
			for _, run := range s.runs {
				run.block.freeBefore(int(run.starts[undrained]) * recordSize[T]())
			}
		}
		s.mu.Unlock()
		return use(records)
	})
}

// Close drops the records.
func (s *Shuffle[T]) Close() {
	for _, run := range s.runs {
		run.block.Free()
	}
	s.runs, s.idle = nil, nil
}

func resize[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

func recordSize[T any]() int { return int(unsafe.Sizeof(radix.Record[T]{})) }

func asBytes[T any](records []radix.Record[T]) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(records))), len(records)*recordSize[T]())
}
