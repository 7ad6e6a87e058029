package e2e_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestRemoveEdgesChecksKeysButNotWeights(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1 b-c:1 a-c:1")
	require.ErrorIs(t, g.RemoveEdges(background, slices.Values([]rrwd.Edge{{Source: "a", Target: "c"}, {Source: "a"}})), rrwd.ErrInvalid)
	require.NoError(t, g.RemoveEdges(background, slices.Values([]rrwd.Edge{
		{Source: "a", Target: "b", Weight: -1}, {Source: "b", Target: "c", Weight: math.NaN()},
	})))
	g.updateTo("a-c:1 b-b:0")
}
