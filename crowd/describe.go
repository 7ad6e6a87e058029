package crowd

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// An Example is a message that represents its crowd well.
type Example struct {
	Author    string
	MessageID string
	At        time.Time
	Text      string
}

const (
	shownTerms    = 8
	shownExamples = 3
)

// describe returns the crowd that some authors make, without its id.
func (p *population) describe(authors []int32) Crowd {
	members, texts := make([]Member, len(authors)), make([]uint64, len(authors))
	voices := make([]int32, 0, len(authors))
	var speakers []speaker // the first author of each voice
	for i, place := range authors {
		a := p.authors[place]
		members[i], texts[i] = Member{a.author.key, a.latest().id}, a.latest().wording
		if voice := p.voiceOf[place]; i == 0 || voice > voices[len(voices)-1] {
			voices, speakers = append(voices, voice), append(speakers, a)
		}
	}
	slices.Sort(texts)
	shared := p.sharedTerms(voices)
	examples := p.examples(shared, voices, speakers)
	return Crowd{Terms: p.names(shared), Members: members, Texts: len(slices.Compact(texts)), Examples: examples}
}

// sharedTerms returns how much each term adds to the cosines between some voices' authors. A term
// that only one author used adds nothing, so it is never shown.
func (p *population) sharedTerms(voices []int32) []entry {
	for _, i := range voices {
		v := p.voices[i]
		for _, e := range v.vector {
			p.tally.add(e.term, e.value)
			if v.authors > 1 { // copies count as a second voice, and no more
				p.products.add(e.term, e.value*e.value)
			}
			if earlier := p.tally.totals[e.term] - e.value; earlier > 0 {
				p.products.add(e.term, earlier*e.value)
			}
		}
	}
	p.tally.clear()
	return p.products.take(make([]entry, 0, len(p.products.terms)))
}

// names returns the texts of the heaviest terms. A hashtag and its word are shown once, as the
// hashtag if about a quarter of its users write it so.
func (p *population) names(shared []entry) []string {
	const minShareOfBest = 0.01
	v, names := p.vocabulary, make([]string, 0, shownTerms)
	p.tally.addAll(shared)
	defer p.tally.clear()
	best := p.tally.heaviest(shared, 2*shownTerms)
	for _, e := range best {
		t := v.terms[e.term]
		if len(names) == shownTerms || e.value < minShareOfBest*best[0].value {
			break
		}
		if tag, exists := v.ids["#"+t.text]; exists && p.tally.totals[tag] >= e.value*hashtagTrace/hashtagCount/16 {
			t = v.terms[tag]
		}
		if !slices.Contains(names, t.text) && !slices.Contains(names, v.terms[t.word].text) {
			names = append(names, t.text)
		}
	}
	return names
}

// examples returns messages that are close to what some voices share, and that differ from each other.
func (p *population) examples(shared []entry, voices []int32, speakers []speaker) (examples []Example) {
	const shortlist, triedMessages = 3 * shownExamples, 4
	for _, e := range shared {
		p.tally.add(e.term, float32(math.Sqrt(float64(e.value))))
	}
	defer p.tally.clear()
	central := make([]link, 0, shortlist)
	for i, voice := range slices.Backward(voices) { // so that the newest wins a tie
		central = keepBest(central, link{To: int32(i), Weight: p.tally.dot(p.voices[voice].vector)})
	}
	type candidate struct {
		author *author
		*message
		fit float32
	}
	candidates := make([]candidate, len(central))
	for i, l := range central {
		latest := speakers[l.To]
		latest.first = max(latest.first, latest.end-triedMessages)
		for m, left := range p.recent(latest) {
			if fit := left * p.fit(m); candidates[i].message == nil || fit > candidates[i].fit {
				candidates[i] = candidate{speakers[l.To].author, m, fit}
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.fit, a.fit) })
	var shown []*message
	for _, c := range candidates {
		if len(shown) < shownExamples && !slices.ContainsFunc(shown, func(m *message) bool { return nearlySame(m, c.message) }) {
			shown, examples = append(shown, c.message), append(examples, Example{c.author.key, c.id, timeOf(c.at), c.text})
		}
	}
	return examples
}

// fit is in proportion to the cosine of a message and the population's tally.
func (p *population) fit(m *message) float32 {
	p.countMessage(p.products, m, 1)
	var product float32
	for _, term := range p.products.terms {
		product += p.tally.totals[term]
	}
	defer p.products.clear()
	return product / float32(math.Sqrt(float64(len(p.products.terms)+1)))
}

// nearlySame reports whether most of the terms of the shorter of two messages are in the other.
func nearlySame(a, b *message) bool {
	const compared = 32
	x, y := a.terms[:min(len(a.terms), compared)], b.terms[:min(len(b.terms), compared)]
	if len(x) > len(y) {
		x, y = y, x
	}
	common := 0
	for _, term := range x {
		if slices.Contains(y, term) {
			common++
		}
	}
	return 5*common >= 4*len(x)
}
