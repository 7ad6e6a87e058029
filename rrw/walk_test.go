package rrw

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestContextGivesEachVertexItsHighestLevel(t *testing.T) {
	path := Path{1, 2, 3, 1, 4} // its steps have levels 2, 4, 6 and 8
	assert.Equal(t, []Standing{{4, 8}, {1, 8}, {3, 6}, {2, 4}}, path.Context(nil, 0))
	assert.Equal(t, []Standing{{4, 8}, {1, 8}, {3, 6}}, path.Context(nil, 5))
	assert.Empty(t, path.Context(nil, 9))
	assert.Equal(t, []Standing{{2, 5}, {1, 5}}, Path{1, 2}.Context(nil, 5))
}

func TestSpliceTakesTheFirstFork(t *testing.T) {
	old := Path{1, 2, 3, 4}
	assert.Equal(t, old, Splice(nil, 1, old, nil))
	assert.Equal(t, Path{1, 2, 7, 8}, Splice(nil, 1, old, []Fork{{2, 3, []ID{9}}, {1, 2, []ID{7, 8}}}))
	assert.Equal(t, Path{1, 2}, Splice(nil, 1, old, []Fork{{From: 1, At: 2}}))
	assert.Empty(t, Splice(nil, 1, old, []Fork{{From: 1, At: 1}}))
	assert.Len(t, Splice(nil, 1, old, []Fork{{3, 4, make([]ID, MaxSteps)}}), MaxSteps+1)
}
