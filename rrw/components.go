package rrw

import "github.com/rrwd/rrwd/internal/unionfind"

// Components are the report's component clusters for a step k: the connected components of the
// edges that any walk used as its kth step or later. Every vertex is in exactly one.
type Components struct {
	index *VertexIndex
	step  int
	sets  unionfind.Sets
}

// NewComponents returns the components for a step, from 1, before any walk is added.
func NewComponents(index *VertexIndex, step int) *Components {
	return &Components{index, step, unionfind.New(len(index.IDs))}
}

// Add joins the ends of a walk's late steps. It reports whether all of them are on the index.
func (c *Components) Add(path Path) bool {
	for step := c.step; step < len(path); step++ {
		from, knownFrom := c.Of(path[step-1])
		to, knownTo := c.Of(path[step])
		if !knownFrom || !knownTo {
			return false
		}
		c.sets.Join(from, to)
	}
	return true
}

// Of returns the lowest number in the component of a vertex, and whether it is on the index.
func (c *Components) Of(vertex ID) (int32, bool) {
	number, known := c.index.Number(vertex)
	if known {
		number = c.sets.Root(number)
	}
	return number, known
}
