// Package radix sorts records whose keys are hashes, in linear time.
package radix

import (
	"iter"
	"math/bits"
	"slices"
)

// A Record is a value with the key that it is sorted by.
type Record[T any] struct {
	Key   uint64
	Value T
}

const (
	insertionLimit = 24
	maxSpare       = 1 << 20 // A buffer of more records is released after its sort.
	maxDigitBits   = 11      // With more, the counters of one pass would not fit in the cache.
)

// A Sorter keeps its working memory from one sort to the next. The zero value is ready.
type Sorter[T any] struct {
	spare  []Record[T]
	counts []int
}

// Sort orders records by key, and keeps the order of equal keys.
func (s *Sorter[T]) Sort(records []Record[T]) {
	if len(records) > insertionLimit {
		s.distribute(records)
	} else {
		insertionSort(records)
	}
}

// SortBy gives records new keys, and sorts them by those.
func (s *Sorter[T]) SortBy(records []Record[T], key func(*T) uint64) {
	for i := range records {
		records[i].Key = key(&records[i].Value)
	}
	s.Sort(records)
}

// distribute sorts by the highest bits in which the keys differ, then sorts within each digit.
func (s *Sorter[T]) distribute(records []Record[T]) {
	var differing uint64
	for i := range records {
		differing |= records[i].Key ^ records[0].Key
	}
	if differing == 0 {
		return
	}
	digitBits := min(bits.Len(uint(len(records))), maxDigitBits)
	shift := uint(max(bits.Len64(differing)-digitBits, 0))
	mask := uint64(1)<<digitBits - 1

	// counts is a stack: the sorts within each digit push their own counters.
	base := len(s.counts)
	s.counts = append(s.counts, make([]int, 1<<digitBits)...)
	next := s.counts[base:]
	for i := range records {
		next[records[i].Key>>shift&mask]++
	}
	total, largest := 0, 0
	for digit, count := range next {
		next[digit] = total
		total += count
		largest = max(largest, count)
	}
	s.spare = append(slices.Grow(s.spare[:0], len(records)), records...)
	for i := range s.spare {
		digit := s.spare[i].Key >> shift & mask
		records[next[digit]] = s.spare[i]
		next[digit]++
	}

	if len(s.spare) > maxSpare {
		s.spare = nil
	}

	if largest <= insertionLimit {
		insertionSort(records)
	} else {
		start := 0
		for _, end := range next {
			if end-start > 1 {
				s.Sort(records[start:end])
			}
			start = end
		}
	}
	s.counts = s.counts[:base]
}

func insertionSort[T any](records []Record[T]) {
	for i := 1; i < len(records); i++ {
		if records[i-1].Key <= records[i].Key {
			continue
		}
		record, j := records[i], i
		for ; j > 0 && records[j-1].Key > record.Key; j-- {
			records[j] = records[j-1]
		}
		records[j] = record
	}
}

// CutPrefix removes the leading records that have the given key, and returns them.
func CutPrefix[T any](records *[]Record[T], key uint64) []Record[T] {
	all, end := *records, 0
	for end < len(all) && all[end].Key == key {
		end++
	}
	*records = all[end:]
	return all[:end:end]
}

// Groups yields each run of records that share a key. The loop's body may change the run's keys.
func Groups[T any](records []Record[T]) iter.Seq2[uint64, []Record[T]] {
	return func(yield func(uint64, []Record[T]) bool) {
		for rest := records; len(rest) > 0; {
			if key := rest[0].Key; !yield(key, CutPrefix(&rest, key)) {
				return
			}
		}
	}
}

// Keys lists the distinct keys of sorted records.
func Keys[T any](records []Record[T]) []uint64 {
	var keys []uint64
	for key := range Groups(records) {
		keys = append(keys, key)
	}
	return keys
}

// Bucket cuts the range of uint64 into n equal parts, and returns the part that holds the key.
func Bucket(key uint64, n int) int {
	share, _ := bits.Mul64(key, uint64(n))
	return int(share)
}
