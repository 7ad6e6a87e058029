package crowd

import "slices"

// A link leads to a similar vector that is older. Only the newer end holds it, so that a message
// changes no author but its own. It lasts until either vector is replaced.
type link struct {
	serial int64
	cosine float32
}

const (
	maxLinks = 20
	// minLoneCosine is what a link needs if it rests on one word, which any two strangers may share.
	minLoneCosine = 0.22
)

// link gives an author links to the most similar of some candidates, by their true cosines.
func (s *Stream) link(a *author, candidates []*author) {
	termValues, epsilon := s.termValues(), s.config.minSimilarity()
	defer scatter(a.vector, termValues)()
	a.links = make([]link, 0, min(len(candidates), maxLinks))
	for _, b := range candidates {
		var cosine float32
		shared, last := 0, termID(0)
		for _, e := range b.vector {
			if value := termValues[e.term]; value != 0 {
				cosine += float32(e.value * value)
				shared, last = shared+1, e.term
			}
		}
		if cosine >= epsilon && (shared > 1 || cosine >= minLoneCosine || isTag(s.vocabulary.terms[last].text)) {
			a.links = keepBest(a.links, link{b.serial, cosine})
		}
	}
}

// keepBest inserts a link by falling cosine, within the capacity. Of equals, the first stays ahead.
func keepBest(best []link, l link) []link {
	i := len(best)
	for i > 0 && best[i-1].cosine < l.cosine {
		i--
	}
	if i == cap(best) {
		return best
	}
	return slices.Insert(best[:min(len(best), cap(best)-1)], i, l)
}
