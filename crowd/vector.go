package crowd

import (
	"math"
	"slices"
)

// An entry is a term's count in a profile, or its weight in a vector.
type entry struct {
	term  termID
	value float32
}

// A tally adds up entries by term, for one goroutine.
//
// Here and wherever floats are multiplied and added, a conversion keeps processors from fusing the
// two steps, so that all of them round alike.
type tally struct {
	totals []float32 // of each term
	terms  []termID  // those with a total, in order of first appearance

	keys   []uint64 // for sorting
	sorted []entry
}

func newTally(terms int) *tally { return &tally{totals: make([]float32, terms)} }

// add takes a value above 0.
func (t *tally) add(term termID, value float32) {
	if t.totals[term] == 0 {
		t.terms = append(t.terms, term)
	}
	t.totals[term] += float32(value)
}

func (t *tally) addAll(entries []entry) {
	for _, e := range entries {
		t.add(e.term, e.value)
	}
}

// dot multiplies a vector by the totals.
func (t *tally) dot(vector []entry) (product float32) {
	for _, e := range vector {
		product += float32(e.value * t.totals[e.term])
	}
	return product
}

// take appends the totals to a list, and empties the tally.
func (t *tally) take(list []entry) []entry {
	for _, term := range t.terms {
		list = append(list, entry{term, t.totals[term]})
	}
	t.clear()
	return list
}

func (t *tally) clear() {
	for _, term := range t.terms {
		t.totals[term] = 0
	}
	t.terms = t.terms[:0]
}

// heaviest returns the n heaviest entries in order, and overwrites its argument. Of equals, the first
// stays ahead. It leaves the totals alone.
func (t *tally) heaviest(entries []entry, n int) []entry {
	var floor float32
	if len(entries) > 2*n {
		// Sorting is the main cost, so drop light entries first. The maxima of n chunks are n entries,
		// so nothing lighter than all of them can be among the n heaviest.
		floor = math.MaxFloat32
		for part := range slices.Chunk(entries[:len(entries)/n*n], len(entries)/n) {
			var most float32
			for _, e := range part {
				most = max(most, e.value)
			}
			floor = min(floor, most)
		}
	}
	// Positive floats sort as their bits do, and plain numbers sort several times faster than entries.
	t.keys, t.sorted = t.keys[:0], t.sorted[:0]
	for i, e := range entries {
		if e.value >= floor {
			t.keys = append(t.keys, uint64(^math.Float32bits(e.value))<<32|uint64(i))
		}
	}
	slices.Sort(t.keys)
	for _, key := range t.keys[:min(n, len(t.keys))] {
		t.sorted = append(t.sorted, entries[uint32(key)])
	}
	return append(entries[:0], t.sorted...)
}

func length(vector []entry) float32 {
	var squares float32
	for _, e := range vector {
		squares += float32(e.value * e.value)
	}
	return float32(math.Sqrt(float64(squares)))
}

// normalise scales a vector to length 1, in place.
func normalise(vector []entry) []entry {
	scale := 1 / length(vector)
	for i := range vector {
		vector[i].value *= scale
	}
	return vector
}
