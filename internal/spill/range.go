package spill

import "math/bits"

const (
	bucketBits = 10
	buckets    = 1 << bucketBits
	signBit    = 1 << 63
)

// bucket orders keys as signed numbers, as PostgreSQL does, so that going through the ranges in
// order fills an index from left to right.
func bucket(key uint64) int { return int((key ^ signBit) >> (64 - bucketBits)) }

// A Range is a stretch of keys that is worked on as one piece.
type Range struct{ first, end int }

// Split cuts all keys into equal ranges: at least n of them, up to a limit of 1,024.
func Split(n int64) []Range {
	count := 1 << bits.Len64(uint64(min(max(n, 1), buckets)-1))
	ranges := make([]Range, count)
	for i := range ranges {
		ranges[i] = Range{i * buckets / count, (i + 1) * buckets / count}
	}
	return ranges
}

// Bounds returns the range's first and last key, as signed numbers.
func (r Range) Bounds() (first, last int64) {
	start := func(bucket int) uint64 { return uint64(bucket)<<(64-bucketBits) ^ signBit }
	return int64(start(r.first)), int64(start(r.end) - 1)
}
