package engine

import (
	"slices"
	"strings"

	"github.com/rrwd/rrwd/rrw"
)

// Repeats is how the weights of an edge that an import names several times are combined.
type Repeats uint8

// The ways to combine repeats.
const (
	SumRepeats Repeats = iota
	LastRepeat
	MaxRepeat
)

// ParseRepeats returns the way with a name, if there is one.
func ParseRepeats(name string) (_ Repeats, known bool) {
	i := slices.Index([]string{"sum", "last", "max"}, name)
	return Repeats(max(i, 0)), i >= 0
}

func (r Repeats) combine(total, weight float64) float64 {
	switch r {
	case LastRepeat:
		return weight
	case MaxRepeat:
		return max(total, weight)
	}
	return rrw.Increment(total, weight)
}

// queuedImports holds the first change of each import in the queue, by its origin.
type queuedImports map[string]edgeChange

// mark gives a row of a queued import the sequence of that import's first row, so that its repeats
// are combined even if another writer's changes lie between them.
func (imports queuedImports) mark(change edgeChange, origin string) edgeChange {
	if origin == "" {
		return change
	}
	first, seen := imports[origin]
	if !seen {
		name, _, _ := strings.Cut(origin, " ")
		first = change
		first.repeats, _ = ParseRepeats(name)
		imports[origin] = first
	}
	change.sequence, change.repeats = first.sequence, first.repeats
	return change
}
