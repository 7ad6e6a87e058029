package bench

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestBasketsKeepFileOrderAndLoseRepeats(t *testing.T) {
	baskets, err := groupBaskets(func(yield func(rrwd.BasketItem, error) bool) {
		for _, row := range [][2]string{{"9", "y"}, {"5", "x"}, {"1", "c"}, {"5", "x"}, {"1", "b"}, {"9", "x"}, {"1", "a"}} {
			yield(rrwd.BasketItem{Basket: row[0], Item: row[1]}, nil)
		}
	})
	require.NoError(t, err)
	require.Equal(t, []basket{{"x", "y"}, {"x"}, {"a", "b", "c"}}, baskets)
	require.Equal(t, []basket{{"x", "y"}}, basketsUpTo(baskets, 2))
}
