package crowd

import (
	"hash/fnv"
	"math"
	"slices"
	"strings"
)

// A termID is a place in the vocabulary. It depends on when the stream was restored, so it never
// decides anything: ties between terms go by their hashes.
type termID = int32

// A term is one of the paper's dimensions.
type term struct {
	text    string // empty if the place is free
	hash    uint64
	score   fading // counts the authors who have used it
	keyword bool
	changed bool // since the stream was restored
	stored  bool // it was restored
}

// A vocabulary holds the terms that have a score or are in a profile.
type vocabulary struct {
	halfLife halfLife
	keywords map[string]bool

	terms   []term
	ids     map[string]termID
	free    []termID
	dropped []string // stored terms that are gone
	sweepAt int

	uses fading // the score that a term would have if every author used it
	// keyFloor is the score of the best term that was no key dimension at the last snapshot.
	keyFloor fading
}

func (v *vocabulary) intern(text string) termID {
	if id, known := v.ids[text]; known {
		return id
	}
	id := termID(len(v.terms))
	if last := len(v.free) - 1; last >= 0 {
		id, v.free = v.free[last], v.free[:last]
	} else {
		v.terms = append(v.terms, term{})
	}
	text = strings.Clone(text)
	v.terms[id] = term{text: text, hash: hashText(text), keyword: v.keywords[strings.TrimPrefix(text, "#")]}
	v.ids[text] = id
	return id
}

// erase takes away a term's score, and with it the stored term.
func (v *vocabulary) erase(text string) {
	if id, known := v.ids[text]; known {
		v.terms[id].score, v.terms[id].changed = fading{}, true
	}
}

func hashText(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}

// rank makes the m terms with the highest scores the key dimensions (section 3.3). The next m keep
// their scores, so that they can rise, and the rest lose them.
func (v *vocabulary) rank(m int, now instant) {
	v.keyFloor = fading{}
	if len(v.ids) <= m {
		return
	}
	scores := make([]float64, len(v.terms))
	for id := range v.terms {
		scores[id] = v.terms[id].score.at(now, v.halfLife)
	}
	sorted := slices.Sorted(slices.Values(scores))
	slices.Reverse(sorted)
	v.keyFloor = fading{sorted[m], now}
	if len(sorted) <= 2*m {
		return
	}
	for id, score := range scores {
		if score > 0 && score <= sorted[2*m] {
			v.terms[id].score, v.terms[id].changed = fading{}, true
		}
	}
}

// rarities returns a function that gives a term's inverse document frequency, or 0 if it is no key
// dimension.
func (v *vocabulary) rarities(now instant) func(*term) float64 {
	// The prior adds authors who used no term. Without it, shared words would weigh nothing at first.
	const prior = 100
	// The base is the weight of a term that everyone uses, as the name of the day's event may be.
	const base = 2
	uses, floor := v.uses.at(now, v.halfLife)+prior, v.keyFloor.at(now, v.halfLife)
	return func(t *term) float64 {
		score := t.score.at(now, v.halfLife)
		if floor > 0 && score <= floor && !t.keyword {
			return 0
		}
		return base + math.Log(max(uses/max(score, 1), 1))
	}
}

// sweep frees the terms that have no score and are in no profile, if the vocabulary has doubled
// since it last did.
func (v *vocabulary) sweep(authors []*author, now instant) {
	if len(v.ids) <= v.sweepAt {
		return
	}
	used := make([]bool, len(v.terms))
	for _, a := range authors {
		for _, entries := range [...][]entry{a.profile.counts, a.vector} {
			for _, e := range entries {
				used[e.term] = true
			}
		}
	}
	for id, t := range v.terms {
		if t.text == "" || used[id] || t.score.at(now, v.halfLife) > 0 {
			continue
		}
		if t.stored {
			v.dropped = append(v.dropped, t.text)
		}
		delete(v.ids, t.text)
		v.terms[id], v.free = term{}, append(v.free, termID(id))
	}
	v.sweepAt = 2 * len(v.ids)
}
