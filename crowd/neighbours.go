package crowd

import "slices"

// These bound the work for one vector, however many authors are active.
const (
	searchedPostings   = 64   // how many of the newest postings of each term are read
	searchBudget       = 2048 // postings in all, spent on the heaviest terms first
	rescoredCandidates = 16   // their cosines are computed in full
	maxLinks           = 6
)

// A link leads to a similar vector that is older. Only the newer end holds it, so that a message
// changes no author but its own. It lasts until either vector is replaced.
type link struct {
	serial int64
	cosine float32
}

// A posting says that a vector has a term. The low 32 bits of a serial are enough to identify
// a vector that is in use.
type posting struct {
	serial uint32
	weight float32
}

// neighbours is the method [Nearest]. It finds similar vectors through an inverted index.
type neighbours struct {
	stream   *Stream
	postings [][]posting // of each term, oldest first

	// The two slices are indexed by serial - first, where first is the oldest serial in use.
	first   int64
	authors []*author // nil once the vector is gone
	partial []float32 // the cosine found so far, during a search; gone marks a removed vector

	touched []uint32
	pairs   []pair
}

const gone = -1

func (n *neighbours) add(a *author) {
	candidates := n.search(a.vector)
	termValues := n.stream.termValues()
	defer scatter(a.vector, termValues)()
	a.links = make([]link, 0, min(len(candidates), maxLinks))
	for _, c := range candidates {
		c.cosine = dot(n.authors[c.serial-n.first].vector, termValues)
		a.links = keepBest(a.links, c)
	}
	n.restore(a)
}

// search returns the vectors that look most similar, judging by the newest postings of each term.
func (n *neighbours) search(vector []entry) []link {
	n.postings, n.touched = growTo(n.postings, len(n.stream.vocabulary.terms)), n.touched[:0]
	budget := searchBudget
	for _, e := range vector {
		if budget <= 0 {
			break
		}
		// Postings of removed vectors are squeezed out on the way, so that no later search reads them.
		list := n.postings[e.term]
		from, to := len(list), len(list)
		for from > 0 && len(list)-to < searchedPostings {
			from--
			p := list[from]
			if i := p.serial - uint32(n.first); int(i) < len(n.partial) && n.partial[i] != gone {
				if n.partial[i] == 0 {
					n.touched = append(n.touched, i)
				}
				n.partial[i] += p.weight * e.value
				to--
				list[to] = p
			}
		}
		budget -= len(list) - to
		if from < to {
			n.postings[e.term] = append(list[:from], list[to:]...)
		}
	}
	best := make([]link, 0, rescoredCandidates)
	for _, i := range n.touched {
		best = keepBest(best, link{n.first + int64(i), n.partial[i]})
		n.partial[i] = 0
	}
	return best
}

// keepBest inserts a link by falling cosine, within the capacity. Of equals, the first stays ahead.
func keepBest(best []link, l link) []link {
	i := len(best)
	for i > 0 && best[i-1].cosine < l.cosine {
		i--
	}
	if i == cap(best) || l.cosine == 0 {
		return best
	}
	return slices.Insert(best[:min(len(best), cap(best)-1)], i, l)
}

func (n *neighbours) restore(a *author) {
	if len(n.authors) == 0 {
		n.first = a.serial
	}
	for n.first+int64(len(n.authors)) < a.serial {
		n.authors, n.partial = append(n.authors, nil), append(n.partial, gone)
	}
	n.authors, n.partial = append(n.authors, a), append(n.partial, 0)
	n.postings = growTo(n.postings, len(n.stream.vocabulary.terms))
	for _, e := range a.vector {
		n.postings[e.term] = append(n.postings[e.term], posting{uint32(a.serial), e.value})
	}
}

func (n *neighbours) remove(a *author) {
	n.authors[a.serial-n.first], n.partial[a.serial-n.first] = nil, gone
	for len(n.authors) > 0 && n.authors[0] == nil {
		n.first, n.authors, n.partial = n.first+1, n.authors[1:], n.partial[1:]
	}
	// Searches clear the new end of each list of dead postings, and this clears the old end.
	for _, e := range a.vector {
		list := n.postings[e.term]
		for len(list) > 0 && n.authorOf(n.first+int64(list[0].serial-uint32(n.first))) == nil {
			list = list[1:]
		}
		if len(list) == 0 {
			list = nil
		}
		n.postings[e.term] = list
	}
}

// authorOf returns the author whose vector has a serial, or nil.
func (n *neighbours) authorOf(serial int64) *author {
	if i := serial - n.first; i >= 0 && i < int64(len(n.authors)) {
		return n.authors[i]
	}
	return nil
}
