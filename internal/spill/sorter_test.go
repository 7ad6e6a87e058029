package spill

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestSorterIsAStableSort(t *testing.T) {
	type record struct {
		key  int64
		text string
	}
	rapid.Check(t, func(t *rapid.T) {
		space := NewSpace(rapid.Int64Range(0, 4000).Draw(t, "resident"), rapid.IntRange(1, 4000).Draw(t, "run"))
		defer space.Close()
		sorter := NewSorter(space)
		var want, got []record
		for i, key := range rapid.SliceOfN(rapid.OneOf(rapid.Int64Range(-2, 2), rapid.Int64()), 0, 100).Draw(t, "keys") {
			want = append(want, record{key, strings.Repeat(strconv.Itoa(i), 1+i%7*i%5*100)})
			require.NoError(t, sorter.Add(key, []byte(want[i].text)))
		}
		require.NoError(t, sorter.Seal())
		for key, found := sorter.Peek(); found; key, found = sorter.Peek() {
			data, err := sorter.Next()
			require.NoError(t, err)
			got = append(got, record{key, string(data)})
		}
		slices.SortStableFunc(want, func(a, b record) int { return cmp.Compare(a.key, b.key) })
		require.Equal(t, want, got)
	})
}
