package crowd

import (
	"cmp"
	"math"
	"slices"
)

const (
	profileTerms = 256 // an author's most used, which are remembered
	vectorTerms  = 128 // the heaviest of those, which are compared
	keywordBoost = 3
	// faded is the share of a profile's highest count under which a term is dropped: nine half-lives.
	faded = 0.002
	// ownName is the weight of an author's own @name, as a share of the vector. It links those who address the author.
	ownName = 0.2
)

// An entry is a term's count in a profile, or its weight in a vector.
type entry struct {
	term  termID
	value float32
}

// A profile counts the terms of an author's messages, each faded by its age (section 3.1).
//
// Instead of fading the old counts at each message, it scales up the new ones: all are relative to
// one time, the landmark. A term may have several entries until they are next merged.
type profile struct {
	counts   []entry
	landmark instant
}

// add takes amortised O(1) time for each of the counts (Proposition 3.1).
func (p *profile) add(s *Stream, counts []entry, at instant) {
	h := halfLife(s.config.ProfileHalfLife)
	const maxGrowth = 1 << 20
	if len(p.counts) == 0 || h.remaining(at, p.landmark) > maxGrowth {
		left := float32(min(h.remaining(p.landmark, at), 1))
		for i := range p.counts {
			p.counts[i].value *= left
		}
		p.landmark = at
	}
	growth := float32(h.remaining(at, p.landmark))
	for _, e := range counts {
		p.counts = append(p.counts, entry{e.term, e.value * growth})
	}
	if len(p.counts) > 2*profileTerms {
		p.merge(s)
	}
}

// merge leaves one entry for each of the most used terms.
func (p *profile) merge(s *Stream) {
	p.counts = s.sum(p.counts)
	var most float32
	for _, e := range p.counts {
		most = max(most, e.value)
	}
	p.counts = slices.DeleteFunc(p.counts, func(e entry) bool { return e.value < faded*most })
	if len(p.counts) > profileTerms {
		p.counts = slices.Clone(s.heaviest(p.counts, profileTerms))
	}
}

// sum adds up the entries of each term, in place and in order of first appearance.
func (s *Stream) sum(entries []entry) []entry {
	totals, distinct := s.termValues(), entries[:0]
	for _, e := range entries {
		if totals[e.term] == 0 && e.value > 0 {
			distinct = append(distinct, e)
		}
		totals[e.term] += e.value
	}
	for i, e := range distinct {
		distinct[i].value, totals[e.term] = totals[e.term], 0
	}
	return distinct
}

// termValues returns a shared buffer with a 0 for each term. Callers must set it back to zeros.
func (s *Stream) termValues() []float32 {
	s.scratch = growTo(s.scratch, len(s.vocabulary.terms))
	return s.scratch
}

func growTo[T any](values []T, n int) []T {
	return append(values, make([]T, max(n-len(values), 0))...)
}

// heaviest returns the n heaviest entries in order, and overwrites its argument.
func (s *Stream) heaviest(entries []entry, n int) []entry {
	if n > 0 && len(entries) > 2*n {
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
	terms := s.vocabulary.terms
	slices.SortFunc(entries, func(a, b entry) int {
		switch {
		case a.value > b.value:
			return -1
		case a.value < b.value:
			return 1
		}
		return cmp.Compare(terms[a.term].hash, terms[b.term].hash)
	})
	return entries[:min(n, len(entries))]
}

// weigh returns a profile as a vector of length 1 over the key dimensions, heaviest term first. It
// is empty if there are keywords and the author used none.
func (s *Stream) weigh(a *author) []entry {
	p := &a.profile
	p.merge(s)
	rarity := s.vocabulary.rarities(s.clock)
	weights, onTopic := s.weights[:0], len(s.vocabulary.keywords) == 0
	for _, e := range p.counts {
		t := &s.vocabulary.terms[e.term]
		weight := rarity(t)
		switch {
		case weight <= 0:
			continue
		case s.config.RawCounts:
			weight = float64(e.value)
		default:
			weight *= math.Sqrt(float64(e.value))
		}
		if t.keyword {
			weight, onTopic = weight*keywordBoost, true
		}
		weights = append(weights, entry{e.term, float32(weight)})
	}
	s.weights = weights
	if !onTopic || len(weights) == 0 {
		return nil
	}
	if !s.config.RawCounts {
		name := entry{s.vocabulary.intern(Mention(a.key)), float32(ownName * length(weights))}
		s.weights = s.sum(append(weights, name))
	}
	return normalise(slices.Clone(s.heaviest(s.weights, vectorTerms)))
}

func length(vector []entry) float64 {
	var squares float64
	for _, e := range vector {
		squares += float64(e.value) * float64(e.value)
	}
	return math.Sqrt(squares)
}

func normalise(vector []entry) []entry {
	scale := 1 / length(vector)
	for i, e := range vector {
		vector[i].value = float32(float64(e.value) * scale)
	}
	return vector
}

// scatter writes a vector into a value for each term, so that [dot] can multiply others by it. It
// returns the function that clears them again.
func scatter(vector []entry, termValues []float32) (undo func()) {
	for _, e := range vector {
		termValues[e.term] = e.value
	}
	return func() {
		for _, e := range vector {
			termValues[e.term] = 0
		}
	}
}

func dot(vector []entry, termValues []float32) (cosine float32) {
	for _, e := range vector {
		cosine += float32(e.value * termValues[e.term]) // the conversion keeps any processor from fusing the two steps
	}
	return cosine
}
