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

// invert returns, for one term after another, the voices that have it. The terms' scores say where each begins.
func (p *population) invert() []posting {
	for _, v := range p.voices {
		for _, e := range v.vector {
			p.scores[e.term].postings++
		}
	}
	var end int32
	for _, id := range p.used {
		end += p.scores[id].postings
		p.scores[id].first = end
	}
	index := make([]posting, end)
	for i, v := range slices.Backward(p.voices) {
		for _, e := range v.vector {
			p.scores[e.term].first--
			index[p.scores[e.term].first] = posting{int32(i), e.value}
		}
	}
	return index
}

// around returns the n postings of a list that are nearest in time to a voice, and whether that is all of them.
func around(list []posting, voice int32, n int) (_ []posting, whole bool) {
	if len(list) <= n {
		return list, true
	}
	own, _ := slices.BinarySearchFunc(list, voice, func(p posting, voice int32) int { return int(p.voice - voice) })
	return list[min(max(own-n/2, 0), len(list)-n):][:n], false
}

// nearest links each voice to the most similar ones, for the method [Nearest].
func (p *population) nearest(ctx context.Context) (links, error) {
	index, found := p.invert(), p.newLinks()
	// These bound the work for one voice, however many are active: the postings that are read of each term,
	// and of all terms, and the vectors whose true cosines are computed.
	perTerm, inAll, checked := found.width*16/5, found.width*50, found.width*8/5
	err := p.eachVoice(ctx, func(own *tally) func(int32) {
		partial, touched := make([]likeness, len(p.voices)), make([]int32, inAll+perTerm)
		best := make([]link, 0, checked)
		return func(voice int32) {
			budget, exact, count := inAll, true, 0
			for _, e := range p.voices[voice].vector {
				if budget <= 0 {
					exact = false
					break
				}
				postings, whole := around(index[p.scores[e.term].first:][:p.scores[e.term].postings], voice, perTerm)
				budget, exact = budget-len(postings), exact && whole
				clues := p.vocabulary.clues(e.term)
				for _, other := range postings {
					alike := &partial[other.voice]
					touched[count] = other.voice
					count += 1 - int(min(alike.clues, 1)) // a branch here would be guessed wrongly half of the time
					*alike = likeness{alike.cosine + float32(other.weight*e.value), alike.clues + clues}
				}
			}
			best = best[:0]
			for _, other := range touched[:count] {
				switch {
				case other == voice:
				case exact:
					found.offer(voice, other, partial[other])
				default:
					best = keepBest(best, link{To: other, Weight: partial[other].cosine})
				}
				partial[other] = likeness{}
			}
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
