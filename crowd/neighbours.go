package crowd

import "github.com/rrwd/rrwd/internal/unionfind"

// These bound the work for one vector, however many authors are active.
const (
	searchedPostings  = 32   // how many of the newest postings of each term are read
	searchBudget      = 2048 // postings in all, spent on the heaviest terms first
	checkedCandidates = 32   // the vectors whose true cosines are computed
)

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
}

const gone = -1

func (n *neighbours) add(a *author) {
	n.stream.link(a, n.search(a.vector))
	n.restore(a)
}

// search returns the vectors that look most similar, judging by the newest postings of each term.
func (n *neighbours) search(vector []entry) []*author {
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
				n.partial[i] += float32(p.weight * e.value)
				to--
				list[to] = p
			}
		}
		budget -= len(list) - to
		if from < to {
			n.postings[e.term] = append(list[:from], list[to:]...)
		}
	}
	best := make([]link, 0, checkedCandidates)
	for _, i := range n.touched {
		best = keepBest(best, link{n.first + int64(i), n.partial[i]})
		n.partial[i] = 0
	}
	candidates := make([]*author, len(best))
	for i, l := range best {
		candidates[i] = n.authorOf(l.serial)
	}
	return candidates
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

func (n *neighbours) join(_ []*author, groups unionfind.Sets) {
	n.stream.joinLinked(groups, n.authorOf)
}

// authorOf returns the author whose vector has a serial, or nil.
func (n *neighbours) authorOf(serial int64) *author {
	if i := serial - n.first; i >= 0 && i < int64(len(n.authors)) {
		return n.authors[i]
	}
	return nil
}
