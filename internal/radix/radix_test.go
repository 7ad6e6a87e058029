package radix

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSortIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var sorter Sorter[int]
	for _, size := range []int{0, 1, 24, 25, 1000, 50_000} {
		for _, mask := range []uint64{0, 3, 0xf00000000000000f, 0xffff00, math.MaxUint64} {
			records := make([]Record[int], size)
			for i := range records {
				records[i] = Record[int]{random.Uint64() & mask, i}
			}
			want := slices.Clone(records)
			slices.SortStableFunc(want, func(a, b Record[int]) int { return cmp.Compare(a.Key, b.Key) })
			sorter.Sort(records)
			require.True(t, slices.Equal(want, records), "size %d, mask %x", size, mask)
		}
	}
}
