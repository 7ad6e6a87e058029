package crowd

import (
	"context"
	"slices"
)

// A posting says that a voice has a term.
type posting struct {
	voice  int32
	weight float32
}

// An invertedIndex lists the voices that have each term, in order.
type invertedIndex struct {
	starts   []int32 // of each term's postings, and then their end
	postings []posting
}

func (p *population) invert() invertedIndex {
	ends := make([]int32, len(p.vocabulary.terms)+1)
	for _, v := range p.voices {
		for _, e := range v.vector {
			ends[e.term]++
		}
	}
	for term := 1; term < len(ends); term++ {
		ends[term] += ends[term-1]
	}
	postings := make([]posting, ends[len(ends)-1])
	for i, v := range slices.Backward(p.voices) { // which leaves each end at its start
		for _, e := range v.vector {
			ends[e.term]--
			postings[ends[e.term]] = posting{int32(i), e.value}
		}
	}
	return invertedIndex{ends, postings}
}

// around returns n postings of a term that are nearest in time to a voice, and whether that is all of them.
func (x invertedIndex) around(term termID, voice int32, n int) (_ []posting, whole bool) {
	list := x.postings[x.starts[term]:x.starts[term+1]]
	if len(list) <= n {
		return list, true
	}
	own, _ := slices.BinarySearchFunc(list, voice, func(p posting, voice int32) int { return int(p.voice - voice) })
	first := min(max(own-n/2, 0), len(list)-n)
	return list[first:][:n], false
}

// nearest links each voice to the most similar ones, for the method [Nearest].
func (p *population) nearest(ctx context.Context) (links, error) {
	index, found := p.invert(), p.newLinks()
	// These bound the work for one voice, however many are active: the postings that are read of each term,
	// and of all terms, and the vectors whose true cosines are computed.
	perTerm, inAll, checked := found.width*16/5, found.width*100, found.width*8/5
	err := p.eachVoice(ctx, func() func(int32) {
		own, partial := newTally(p.vocabulary), make([]likeness, len(p.voices))
		var touched []int32
		best := make([]link, 0, checked)
		return func(voice int32) {
			budget, exact := inAll, true
			for _, e := range p.voices[voice].vector {
				if budget <= 0 {
					exact = false
					break
				}
				postings, whole := index.around(e.term, voice, perTerm)
				budget, exact = budget-len(postings), exact && whole
				clues := p.vocabulary.clues(e.term)
				for _, other := range postings {
					alike := &partial[other.voice]
					if alike.clues == 0 {
						touched = append(touched, other.voice)
					}
					*alike = likeness{alike.cosine + float32(other.weight*e.value), alike.clues + clues}
				}
			}
			best = best[:0]
			for _, other := range touched {
				switch {
				case other == voice:
				case exact:
					found.offer(voice, other, partial[other])
				default:
					best = keepBest(best, link{To: other, Weight: partial[other].cosine})
				}
				partial[other] = likeness{}
			}
			touched = touched[:0]
			// A search that was cut short knows only a part of each cosine.
			own.addAll(p.voices[voice].vector)
			for _, l := range best {
				found.offer(voice, l.To, p.compare(own, p.voices[l.To].vector))
			}
			own.clear()
		}
	})
	return found, err
}
