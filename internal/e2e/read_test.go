package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestFirstVerticesRefusesANegativeCount(t *testing.T) {
	t.Parallel()
	_, err := newGraph(t).FirstVertices(background, "", -1)
	require.ErrorIs(t, err, rrwd.ErrInvalid)
}
