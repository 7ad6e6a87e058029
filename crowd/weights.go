package crowd

import (
	"math"
	"slices"
	"strings"
)

const (
	vectorTerms  = 96 // the heaviest terms of a profile, which are compared
	keywordBoost = 3
	// ownName is the weight of an author's own @name, as a share of the vector. It links those who address the author.
	ownName = 0.2
)

// weighTerms gives the terms their weights, and returns those that are keywords.
func (p *population) weighTerms() (keywords []termID) {
	// The prior adds voices that used no term. Without it, the words that a few share would weigh nothing.
	const prior = 100
	// The base is the weight of a term that everyone uses, as the name of the day's event may be.
	const base = 1
	floor := p.keyFloor()
	weightOf := func(score termScore) float32 {
		if p.config.RawCounts {
			return 1
		}
		return float32(base + math.Log((float64(len(p.voices))+prior)/float64(max(score.faded, 1))))
	}
	for _, id := range p.used {
		if score := &p.scores[id]; score.faded >= floor {
			score.weight = weightOf(*score)
		}
	}
	for _, keyword := range (Tokeniser{}).Terms(p.config.Keywords) {
		word := strings.TrimPrefix(keyword, "#")
		for _, text := range []string{word, "#" + word} {
			if id, known := p.vocabulary.ids[text]; known && p.scores[id].voices > 0 {
				p.scores[id].weight, keywords = keywordBoost*weightOf(p.scores[id]), append(keywords, id)
			}
		}
	}
	return keywords
}

// keyFloor returns the least score of a key dimension, so that at most Config.KeyTerms reach it.
func (p *population) keyFloor() float32 {
	m := p.config.KeyTerms
	if len(p.used) <= m {
		return 0
	}
	sorted := make([]float32, len(p.used))
	for i, id := range p.used {
		sorted[i] = p.scores[id].faded
	}
	slices.Sort(sorted)
	return math.Nextafter32(sorted[len(sorted)-1-m], math.MaxFloat32)
}

// weigh turns the profiles into vectors. A vector is empty if there are keywords and it has none.
func (p *population) weigh() {
	keywords := p.weighTerms()
	next := int32(0)
	for i, a := range p.authors {
		if p.voiceOf[i] != next {
			continue
		}
		v := &p.voices[next]
		next++
		vector := v.vector
		if p.config.Keywords != "" && !slices.ContainsFunc(vector, func(e entry) bool { return slices.Contains(keywords, e.term) }) {
			v.vector = nil
			continue
		}
		for j, e := range vector {
			if !p.config.RawCounts {
				e.value = float32(math.Sqrt(float64(e.value)))
			}
			vector[j].value = e.value * p.scores[e.term].weight
		}
		name, known := p.vocabulary.ids[Mention(a.author.key)]
		if known && p.scores[name].voices > 0 && !p.config.RawCounts && !slices.ContainsFunc(vector, func(e entry) bool { return e.term == name }) {
			vector = append(vector, entry{name, ownName * length(vector)})
			p.scores[name].voices++
		}
		v.vector = normalise(slices.DeleteFunc(vector, func(e entry) bool { return e.value == 0 }))
	}
	for i := range p.voices {
		v := &p.voices[i]
		shared := slices.DeleteFunc(v.vector, func(e entry) bool { return p.scores[e.term].voices+v.authors <= 2 })
		if v.vector = shared; len(shared) > memberTerms {
			v.vector = p.tally.heaviest(shared, vectorTerms)
		}
	}
}
