package spill

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/radix"
)

func TestShuffleReturnsEachRecordOnceAndInOrder(t *testing.T) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	keys := []uint64{0, math.MaxInt64, signBit, math.MaxUint64}
	for range 500 {
		keys = append(keys, rand.Uint64())
	}
	for _, resident := range []int64{0, 50_000, 1 << 30} {
		space := NewSpace(resident, 4096)
		shuffle, want := NewShuffle[int](space), make(map[uint64][]int)
		w := shuffle.Writer()
		for i := range 10_000 {
			key := keys[i*i%len(keys)]
			w.Add(key, i)
			want[key] = append(want[key], i)
		}
		w.Release()
		require.NoError(t, shuffle.Seal())

		for _, n := range []int64{1, 3, 5000} {
			got := make(map[uint64][]int)
			for _, r := range Split(n) {
				first, last := r.Bounds()
				require.NoError(t, shuffle.Read(r, func(records []radix.Record[int]) error {
					for i, record := range records {
						require.True(t, first <= int64(record.Key) && int64(record.Key) <= last)
						require.True(t, i == 0 || records[i-1].Key <= record.Key)
						got[record.Key] = append(got[record.Key], record.Value)
					}
					return nil
				}))
			}
			require.Equal(t, want, got)
		}
		files, err := os.ReadDir(scratch)
		require.NoError(t, err)
		assert.Empty(t, files, "a kill must leave no file behind")
		shuffle.Close()
		assert.Equal(t, resident, space.memoryLeft)
		assert.EqualValues(t, space.diskBytes/pageBytes, len(space.freeDisk))
		space.Close()
	}
}

func TestFailureToSpillIsReported(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	shuffle := NewShuffle[int](NewSpace(0, 4096))
	w := shuffle.Writer()
	w.Add(1, 1)
	w.Release()
	require.ErrorContains(t, shuffle.Seal(), "TMPDIR")
}

func TestBlockSpansMemoryAndDisk(t *testing.T) {
	space, data := NewSpace(pageBytes, 0), make([]byte, 3*pageBytes-5)
	defer space.Close()
	for range 2 {
		_, _ = rand.NewChaCha8([32]byte{data[0]}).Read(data)
		block, err := space.Put(data)
		require.NoError(t, err)
		got := make([]byte, len(data)-7)
		require.NoError(t, block.ReadAt(got, 7))
		require.Equal(t, data[7:], got)
		block.Free()
	}
	assert.EqualValues(t, 2*pageBytes, space.diskBytes, "freed pages are used again")
}
