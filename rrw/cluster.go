package rrw

import "slices"

// A Standing is a vertex and its highest level in one walk.
type Standing struct {
	Vertex ID
	Level  int
}

// Context appends to buffer the distinct vertices of a path that have at least minLevel, highest
// level first. Each is in the cluster of each other, up to the lower of their two levels.
func (p Path) Context(buffer []Standing, minLevel int) []Standing {
	context := buffer[:0]
	for position := len(p) - 1; position >= 0 && p.Level(position) >= minLevel; position-- {
		if !slices.Contains(p[position+1:], p[position]) {
			context = append(context, Standing{p[position], p.Level(position)})
		}
	}
	return context
}

// PairsOnlyIn yields each pair of a context with its level, unless other has the pair at the same
// level. When a path changes, these are the memberships that it loses, or gains.
func PairsOnlyIn(context, other []Standing, yield func(a, b ID, level int)) {
	var otherLevels [MaxSteps + 1]int8
	for i, standing := range context {
		otherLevels[i] = -1
		if j := slices.IndexFunc(other, func(s Standing) bool { return s.Vertex == standing.Vertex }); j >= 0 {
			otherLevels[i] = int8(other[j].Level)
		}
		for j, higher := range context[:i] {
			if standing.Level != int(min(otherLevels[i], otherLevels[j])) {
				yield(higher.Vertex, standing.Vertex, standing.Level)
			}
		}
	}
}

// A Member is a vertex in the cluster of another.
type Member struct {
	ID ID
	// Walks counts the walks that hold both vertices, by the lower of their two levels.
	Walks [Levels]int32
}

// Level returns the highest level at which the vertex is a member, or -1 if there is none.
func (m *Member) Level() int {
	level := Levels - 1
	for level >= 0 && m.Walks[level] == 0 {
		level--
	}
	return level
}

// Support returns the number of walks that make the vertex a member at a level.
func (m *Member) Support(level int) int32 {
	var support int32
	for _, walks := range m.Walks[level:] {
		support += walks
	}
	return support
}
