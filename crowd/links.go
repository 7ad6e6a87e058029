package crowd

import (
	"context"
	"math"
	"sync"

	"github.com/rrwd/rrwd/internal/leiden"
)

// minLoneCosine is what a link needs if it rests on one word, which any two strangers may share.
const minLoneCosine = 0.22

// linksPerVoice is 20, and fewer in a large population. There an event has voices enough to hold together
// anyway, and the links take most of the time and memory.
func linksPerVoice(voices int) int {
	const most, least, fewVoices = 20, 8, 8000
	return min(max(int(most*math.Sqrt(math.Sqrt(fewVoices/float64(voices+1)))), least), most)
}

// A link leads to a similar voice. Its weight is their cosine.
type link = leiden.Edge

// links holds the best links of each voice. Goroutines may work on different voices at once.
type links struct {
	slots   []link
	counts  []uint8
	width   int
	minimum float32 // cosine
}

func (p *population) newLinks() links {
	width := linksPerVoice(len(p.voices))
	return links{make([]link, width*len(p.voices)), make([]uint8, len(p.voices)), width, p.config.minSimilarity()}
}

// of returns the links of a voice, best first.
func (l links) of(voice int32) []link {
	first := int(voice) * l.width
	return l.slots[first : first+int(l.counts[voice]) : first+l.width]
}

// A likeness is the cosine of two vectors, and the clues that it rests on.
type likeness struct {
	cosine float32
	clues  int32
}

// clues returns what a shared term is worth. Two are more than chance, and so is one tag.
func (v *vocabulary) clues(id termID) int32 {
	if v.terms[id].sign != 0 {
		return 2
	}
	return 1
}

// compare returns the likeness of a vector and the one that a tally holds.
func (p *population) compare(own *tally, vector []entry) (alike likeness) {
	for _, e := range vector {
		if value := own.totals[e.term]; value != 0 {
			alike = likeness{alike.cosine + float32(e.value*value), alike.clues + p.vocabulary.clues(e.term)}
		}
	}
	return alike
}

// offer links a voice to another if they are alike enough.
func (l links) offer(voice, other int32, alike likeness) {
	if alike.cosine >= l.minimum && (alike.clues > 1 || alike.cosine >= minLoneCosine) {
		l.counts[voice] = uint8(len(keepBest(l.of(voice), link{To: other, Weight: alike.cosine})))
	}
}

// scaleLocally measures each link against a middling one at its two ends. So people who tell of an
// event in their own words hold together as firmly as those who copy a headline.
func (l links) scaleLocally() {
	rank := l.width / 2
	best := links{slots: make([]link, rank*len(l.counts)), counts: make([]uint8, len(l.counts)), width: rank}
	for voice := range int32(len(l.counts)) {
		for _, out := range l.of(voice) {
			best.offer(voice, out.To, likeness{out.Weight, 2})
			best.offer(out.To, voice, likeness{out.Weight, 2})
		}
	}
	scale := func(voice int32) float32 { return best.of(voice)[best.counts[voice]-1].Weight }
	for voice := range int32(len(l.counts)) {
		own := l.of(voice)
		for i, out := range own {
			own[i].Weight /= float32(math.Sqrt(float64(scale(voice) * scale(out.To))))
		}
	}
}

// keepBest adds a link to a list that is sorted by weight, and drops the worst if the list is at its
// capacity. Of equals, the first to come wins.
func keepBest(best []link, l link) []link {
	if len(best) < cap(best) {
		best = append(best, l)
	} else if l.Weight <= best[len(best)-1].Weight {
		return best
	}
	i := len(best) - 1
	for ; i > 0 && best[i-1].Weight < l.Weight; i-- {
		best[i] = best[i-1]
	}
	best[i] = l
	return best
}

// eachVoice goes through the voices on all threads, each of which gets a worker and a tally of its own.
func (p *population) eachVoice(ctx context.Context, newWorker func(*tally) func(voice int32)) error {
	const run = 128 // voices; fewer are done before a thread has started
	threads := max(min(p.threads, len(p.voices)/run), 1)
	share := func(thread int, own *tally) {
		work := newWorker(own)
		for first := thread * run; first < len(p.voices) && ctx.Err() == nil; first += threads * run {
			for voice := first; voice < min(first+run, len(p.voices)); voice++ {
				work(int32(voice))
			}
		}
	}
	var others sync.WaitGroup
	for thread := 1; thread < threads; thread++ {
		others.Go(func() { share(thread, newTally(len(p.scores))) })
	}
	share(0, p.tally)
	others.Wait()
	return ctx.Err()
}
