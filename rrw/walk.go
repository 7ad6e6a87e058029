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

// A Turn says where a walk goes after the step From -> At. At the start From is At, and at the end
// To is At: no edge is a loop.
type Turn struct {
	From, At, To ID
}

// Follow appends the path of a walk to buffer. It keeps to the old path up to the first place for
// which there is a turn, and follows turns from there until they run out.
func Follow(buffer Path, start ID, old Path, turns []Turn) Path {
	path := append(buffer[:0], start)
	turned := false
	for position := 0; position < MaxSteps; position++ {
		from, at := path.From(position), path[position]
		to := at
		if i := slices.IndexFunc(turns, func(t Turn) bool { return t.At == at && t.From == from }); i >= 0 {
			to, turned = turns[i].To, true
			if i == 0 {
				turns = turns[1:] // they mostly come in order, and none is taken twice
			}
		} else if !turned && position+1 < len(old) {
			to = old[position+1]
		}
		if to == at {
			break
		}
		path = append(path, to)
	}
	if len(path) == 1 {
		return path[:0]
	}
	return path
}
