package crowd

import (
	"math"
	"slices"
	"strings"
)

const (
	vectorTerms  = 128 // the heaviest terms of a profile, which are compared
	keywordBoost = 3
	// ownName is the weight of an author's own @name, as a share of the vector. It links those who address the author.
	ownName = 0.2
)

// termWeights returns what each term's count is multiplied by, which is 0 unless it is a key
// dimension, and which terms are keywords.
func (p *population) termWeights() (weights []float32, keywords []termID) {
	// The prior adds voices that used no term. Without it, the words that a few share would weigh nothing.
	const prior = 100
	// The base is the weight of a term that everyone uses, as the name of the day's event may be.
	const base = 1
	floor := keyFloor(p.scores, p.config.KeyTerms)
	weights = make([]float32, len(p.scores))
	weightOf := func(score termScore) float32 {
		if p.config.RawCounts {
			return 1
		}
		return float32(base + math.Log((float64(len(p.voices))+prior)/float64(max(score.faded, 1))))
	}
	for id, score := range p.scores {
		if score.voices > 0 && score.faded >= floor {
			weights[id] = weightOf(score)
		}
	}
	for _, keyword := range (Tokeniser{}).Terms(p.config.Keywords) {
		word := strings.TrimPrefix(keyword, "#")
		for _, text := range []string{word, "#" + word} {
			if id, used := p.vocabulary.ids[text]; used {
				weights[id], keywords = keywordBoost*weightOf(p.scores[id]), append(keywords, id)
			}
		}
	}
	return weights, keywords
}

// keyFloor returns the least score of a key dimension, so that at most m terms reach it.
func keyFloor(scores []termScore, m int) float32 {
	if len(scores) <= m {
		return 0
	}
	sorted := make([]float32, len(scores))
	for i, score := range scores {
		sorted[i] = score.faded
	}
	slices.Sort(sorted)
	return math.Nextafter32(sorted[len(sorted)-1-m], math.MaxFloat32)
}

// weigh turns the profiles into vectors. A vector is empty if there are keywords and it has none.
func (p *population) weigh() {
	weights, keywords := p.termWeights()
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
			vector[j].value = e.value * weights[e.term]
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
