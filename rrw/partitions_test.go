package rrw

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestComponentsUseOnlyLateSteps(t *testing.T) {
	for step, want := range map[int][]int32{1: {0, 0, 0, 0, 0, 5}, 2: {0, 1, 1, 1, 4, 5}, 3: {0, 1, 2, 2, 4, 5}, 4: {0, 1, 2, 3, 4, 5}} {
		index := NewVertexIndex([]ID{6, 5, 4, 3, 2, 1})
		c := NewComponents(index, step)
		assert.True(t, c.Add(Path{1, 2, 3, 4}) && c.Add(Path{5, 4}) && c.Add(nil))
		var roots []int32
		for _, vertex := range index.IDs {
			root, _ := c.Of(vertex)
			roots = append(roots, root)
		}
		assert.Equal(t, want, roots, "step %d", step)
		assert.False(t, c.Add(Path{1, 2, 3, 4, 7}))
	}
}

func TestPlaceNewcomers(t *testing.T) {
	placed := map[ID]int64{101: 1, 102: 1, 103: 2}
	apart := PlaceNewcomers(map[ID][]Neighbour{
		1: {{2, 9}},                               // reaches a community only through 2
		2: {{1, 9}, {103, 3}, {101, 2}, {102, 2}}, // two light edges outweigh a heavy one
		3: {{103, 1}, {101, 1}},                   // a tie
		4: {{5, 1}},
		5: {{4, 1}},
		6: nil,
	}, placed)
	assert.Equal(t, map[ID]int64{1: 1, 2: 1, 3: 1, 101: 1, 102: 1, 103: 2}, placed)
	assert.Equal(t, [][]ID{{4, 5}, {6}}, apart)
}
