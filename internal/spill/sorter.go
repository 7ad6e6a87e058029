package spill

import (
	"bufio"
	"cmp"
	"container/heap"
	"encoding/binary"
	"io"
	"slices"
)

// A Sorter takes records of any length, and gives them back once in the order of their keys. Those
// that share a key keep their order. It is for one goroutine.
type Sorter struct {
	space   *Space
	data    []byte
	entries []entry
	runs    sortedRuns
	scratch []byte
}

// An entry is a record that is not yet in a run.
type entry struct {
	key        int64
	start, end int32
}

// NewSorter returns an empty sorter.
func NewSorter(space *Space) *Sorter { return &Sorter{space: space} }

// Add adds a copy of a record.
func (s *Sorter) Add(key int64, record []byte) error {
	const entryBytes = 16
	s.entries = append(s.entries, entry{key, int32(len(s.data)), int32(len(s.data) + len(record))})
	s.data = append(s.data, record...)
	if len(s.data)+entryBytes*len(s.entries) < s.space.runBytes {
		return nil
	}
	return s.flush()
}

func (s *Sorter) flush() (err error) {
	if len(s.entries) == 0 {
		return nil
	}
	slices.SortFunc(s.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.start, b.start)) })
	run := &sortedRun{number: len(s.runs), key: s.entries[0].key, left: len(s.entries)}
	s.scratch = s.scratch[:0]
	for i, e := range s.entries {
		s.scratch = append(binary.AppendUvarint(s.scratch, uint64(e.end-e.start)), s.data[e.start:e.end]...)
		s.scratch = binary.AppendUvarint(s.scratch, uint64(s.entries[min(i+1, len(s.entries)-1)].key-e.key))
	}
	run.size = len(s.scratch)
	run.block, err = s.space.Put(s.scratch)
	s.runs, s.data, s.entries = append(s.runs, run), s.data[:0], s.entries[:0]
	return err
}

// Seal ends the adding, and begins the reading.
func (s *Sorter) Seal() error {
	err := s.flush()
	s.data, s.entries, s.scratch = nil, nil, nil
	heap.Init(&s.runs)
	return err
}

// Peek returns the key of the next record, if there is one.
func (s *Sorter) Peek() (key int64, found bool) {
	if len(s.runs) == 0 {
		return 0, false
	}
	return s.runs[0].key, true
}

// Next takes the record that [Sorter.Peek] has found. Its bytes last until the next call.
func (s *Sorter) Next() ([]byte, error) {
	run := s.runs[0]
	if run.reader == nil { // all runs together get as much memory as one took to write
		run.reader = bufio.NewReaderSize(run, min(max(s.space.runBytes/len(s.runs), 512), pageBytes))
	}
	size, err := binary.ReadUvarint(run.reader)
	if err != nil {
		return nil, err
	}
	s.scratch = resize(s.scratch, int(size))
	if _, err := io.ReadFull(run.reader, s.scratch); err != nil {
		return nil, err
	}
	gap, err := binary.ReadUvarint(run.reader)
	if run.key, run.left = run.key+int64(gap), run.left-1; run.left > 0 {
		heap.Fix(&s.runs, 0)
	} else {
		heap.Pop(&s.runs)
	}
	return s.scratch, err
}

// A sortedRun is a block of records in order. Each is its size, its bytes, and the gap to the next key.
type sortedRun struct {
	number       int   // earlier runs win ties
	key          int64 // of the next record
	left         int   // records
	block        Block
	offset, size int
	reader       *bufio.Reader
}

func (r *sortedRun) Read(data []byte) (int, error) {
	if r.offset == r.size {
		return 0, io.EOF
	}
	data = data[:min(len(data), r.size-r.offset)]
	if err := r.block.ReadAt(data, r.offset); err != nil {
		return 0, err
	}
	r.offset += len(data)
	return len(data), nil
}

// sortedRuns is a heap, with the run that has the next record on top.
type sortedRuns []*sortedRun

func (h sortedRuns) Len() int      { return len(h) }
func (h sortedRuns) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *sortedRuns) Push(run any) { *h = append(*h, run.(*sortedRun)) }

func (h sortedRuns) Less(i, j int) bool {
	return h[i].key < h[j].key || h[i].key == h[j].key && h[i].number < h[j].number
}

func (h *sortedRuns) Pop() any {
	last := len(*h) - 1
	run := (*h)[last]
	*h = slices.Delete(*h, last, last+1)
	return run
}
