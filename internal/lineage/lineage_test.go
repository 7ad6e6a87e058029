package lineage

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A history carries what a caller stores from one partition to the next.
type history struct {
	before map[byte]ID
	last   ID
}

func (h *history) next(groups [][]byte) Result {
	result := Match(h.before, groups, h.last)
	h.before, h.last = map[byte]ID{}, result.Last
	for i, group := range groups {
		for _, member := range group {
			h.before[member] = result.IDs[i]
		}
	}
	return result
}

func TestShiftingIDs(t *testing.T) {
	var h history
	for _, step := range []struct {
		name, groups string
		ids          []ID
		events       []Event
	}{
		{"the largest is first", "xyz abcd", []ID{2, 1}, []Event{{Born, 1, 0}, {Born, 2, 0}}},
		{"one joins", "abcde xyz", []ID{1, 2}, nil},
		{"one leaves", "bcde xyz", []ID{1, 2}, nil},
		{"one crosses over", "bcdex yz", []ID{1, 2}, nil},
		{"they merge", "bcdexyz", []ID{1}, []Event{{Merged, 2, 1}}},
		{"and split", "xyz bcde", []ID{3, 1}, []Event{{Split, 3, 1}}},
		{"one stray carries no id", "bcde xpqr", []ID{1, 4}, []Event{{Born, 4, 0}, {Ended, 3, 0}}},
		{"an even split", "de bc xpqr", []ID{5, 1, 4}, []Event{{Split, 5, 1}}},
		{"an even merge", "debc xpqr", []ID{1, 4}, []Event{{Merged, 5, 1}}},
		{"all leave", "", []ID{}, []Event{{Ended, 1, 0}, {Ended, 4, 0}}},
		{"and come back", "bcde", []ID{6}, []Event{{Born, 6, 0}}},
	} {
		var groups [][]byte
		for group := range strings.FieldsSeq(step.groups) {
			groups = append(groups, []byte(group))
		}
		result := h.next(groups)
		assert.Equal(t, step.ids, result.IDs, step.name)
		assert.Equal(t, step.events, result.Events, step.name)
	}
}

func TestEventsAccountForEveryIDInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var h, mirrored history
	var alive []ID
	for range 500 {
		groups := make([][]byte, 1+random.IntN(6))
		for _, member := range random.Perm(16)[:random.IntN(17)] {
			i := random.IntN(len(groups))
			groups[i] = append(groups[i], byte(member))
		}
		groups = slices.DeleteFunc(groups, func(group []byte) bool { return len(group) == 0 })

		last := h.last
		result := h.next(groups)
		for _, event := range result.Events {
			if event.Kind == Born || event.Kind == Split {
				require.Greater(t, event.Group, last)
				alive = append(alive, event.Group)
			} else {
				require.Contains(t, alive, event.Group)
				alive = slices.DeleteFunc(alive, func(id ID) bool { return id == event.Group })
			}
		}
		require.ElementsMatch(t, alive, result.IDs)

		slices.Reverse(groups)
		for _, group := range groups {
			slices.Reverse(group)
		}
		require.Equal(t, result.Events, mirrored.next(groups).Events)
		require.Equal(t, h, mirrored)
	}
}
