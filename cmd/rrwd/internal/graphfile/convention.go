package graphfile

import (
	"errors"
	"iter"
)

var (
	errUnreadable = errors.New("unreadable")
	errAmbiguous  = errors.New("ambiguous")
)

// A reading is one way to understand a cell.
type reading[T any] func(cell string) (T, bool)

// A convention reads a column that may follow either of two readings, such as
// day first or month first. The first cell that only one of them accepts
// settles it for the whole column.
type convention[T any] struct {
	readings []reading[T] // two, until it is settled
	equal    func(a, b T) bool
	ahead    iter.Seq[string] // the cells to come, or nil

	settledOnFirst bool
}

func (c *convention[T]) read(cell string) (T, error) {
	value, ok := c.readings[0](cell)
	if len(c.readings) > 1 {
		other, otherOK := c.readings[1](cell)
		switch {
		case ok != otherOK:
			c.settle(ok)
			return c.read(cell)
		case ok && !c.equal(value, other):
			if !c.settleAhead() {
				return value, errAmbiguous
			}
			return c.read(cell)
		}
	}
	if !ok {
		return value, errUnreadable
	}
	return value, nil
}

func (c *convention[T]) settleAhead() bool {
	if c.ahead == nil {
		return false
	}
	for cell := range c.ahead {
		if cell == "" {
			continue
		}
		_, first := c.readings[0](cell)
		if _, second := c.readings[1](cell); first != second {
			c.settle(first)
			return true
		}
	}
	return false
}

func (c *convention[T]) settle(onFirst bool) {
	if !onFirst {
		c.readings = c.readings[1:]
	}
	c.readings, c.settledOnFirst = c.readings[:1], onFirst
}
