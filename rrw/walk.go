package rrw

import "slices"

const (
	// MaxSteps is the length at which a walk ends even if it could go on.
	MaxSteps = 64
	// Levels is the number of levels that a step can have, from 0.
	Levels = 10
)

// A Walk names one of the walks that start at a vertex.
type Walk struct {
	Start  ID
	Number uint16
}

// A Path is the vertices of a walk, from its start. A vertex with no edge to follow has none.
type Path []ID

// Level returns the level of the vertex at a position. Step s of n has level 10s/(n+1), and a
// vertex carries the level of the later of its two steps.
func (p Path) Level(position int) int {
	steps := len(p) - 1
	return Levels * min(position+1, steps) / (steps + 1)
}

// From returns the vertex before a position. The start, which has none, comes from itself.
func (p Path) From(position int) ID { return p[max(position-1, 0)] }

// Uses reports whether the path has the step from one vertex to another. Weights rise along a
// walk, so it has that step at most once.
func (p Path) Uses(from, to ID) bool {
	for i := 1; i < len(p); i++ {
		if p[i] == to && p[i-1] == from {
			return true
		}
	}
	return false
}

// A Fork is where a walk leaves its old path, and how it goes on: after the step From -> At (at the
// start, From is At), through Rest.
type Fork struct {
	From, At ID
	Rest     []ID
}

// Splice appends to buffer the path that keeps to old up to the first of its forks.
func Splice(buffer Path, start ID, old Path, forks []Fork) Path {
	if len(old) == 0 {
		old = Path{start}
	}
	path := buffer[:0]
	path = append(path, old...)
	for position := range old {
		from, at := old.From(position), old[position]
		if i := slices.IndexFunc(forks, func(f Fork) bool { return f.At == at && f.From == from }); i >= 0 {
			path = append(path[:position+1], forks[i].Rest...)
			break
		}
	}
	if len(path) == 1 {
		return path[:0]
	}
	return path[:min(len(path), MaxSteps+1)]
}
