package rrw

import (
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
)

// A VertexIndex numbers a set of vertices from 0, in the order of their ids, so that what is known about
// them fits in slices.
type VertexIndex struct {
	IDs []ID
	// starts has the first number in each equal share of all ids. Ids are hashes, so a share holds
	// about one.
	starts []int32
}

// NewVertexIndex sorts ids, which must be distinct, and keeps them.
func NewVertexIndex(ids []ID) *VertexIndex {
	slices.Sort(ids)
	index := &VertexIndex{IDs: ids, starts: make([]int32, len(ids)+2)}
	for _, id := range ids {
		index.starts[index.share(id)+1]++
	}
	for i := 1; i < len(index.starts); i++ {
		index.starts[i] += index.starts[i-1]
	}
	return index
}

func (index *VertexIndex) share(id ID) int { return radix.Bucket(id, len(index.starts)-1) }

// Number returns the number of a vertex, and whether it has one.
func (index *VertexIndex) Number(id ID) (int32, bool) {
	share := index.share(id)
	for number := index.starts[share]; number < index.starts[share+1]; number++ {
		if index.IDs[number] == id {
			return number, true
		}
	}
	return 0, false
}
