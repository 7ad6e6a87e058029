package crowd

import (
	"cmp"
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
}

func newTally(v *vocabulary) *tally { return &tally{totals: make([]float32, len(v.terms))} }

// add takes a value above 0.
func (t *tally) add(term termID, value float32) {
	if t.totals[term] == 0 {
		t.terms = append(t.terms, term)
	}
	t.totals[term] += value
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

// heaviest returns the n heaviest entries in order, and overwrites its argument.
func (v *vocabulary) heaviest(entries []entry, n int) []entry {
	if len(entries) > 2*n {
		// Sorting is the main cost, so drop light entries first. The maxima of n chunks are n entries,
		// so nothing lighter than all of them can be among the n heaviest.
		floor := float32(math.Inf(1))
		for part := range slices.Chunk(entries[:len(entries)/n*n], len(entries)/n) {
			var most float32
			for _, e := range part {
				most = max(most, e.value)
			}
			floor = min(floor, most)
		}
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.value < floor })
	}
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.value > b.value:
			return -1
		case a.value < b.value:
			return 1
		}
		return cmp.Compare(v.terms[a.term].hash, v.terms[b.term].hash)
	})
	return entries[:min(n, len(entries))]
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
