package crowd

import "slices"

// An Explanation says what an author has in common with others.
type Explanation struct {
	Messages int // those that are active
	Muted    bool
	Terms    []string // shared with the author's crowd, or else with anyone
	Nearest  []NearAuthor
}

// A NearAuthor is someone whose vector is like another's.
type NearAuthor struct {
	Author    string
	Cosine    float32
	SameCrowd bool
	Terms     []string // that the two share
}

// Explain compares an author with the members of the author's crowd, and finds the n nearest of all authors.
func (s *Stream) Explain(key string, members []string, n int) Explanation {
	e := Explanation{Muted: s.muted[key], Terms: []string{}}
	a := s.authors[key]
	if a == nil {
		return e
	}
	p := s.present()
	e.Messages = len(a.between(s.horizonAt(s.clock), s.clock).messages())
	place := slices.IndexFunc(p.authors, func(other speaker) bool { return other.author == a })
	if place < 0 {
		return e
	}
	inCrowd := make(map[string]bool, len(members))
	for _, member := range members {
		inCrowd[member] = true
	}
	own, others := p.voices[p.voiceOf[place]].vector, newTally(len(p.scores))
	nearest := make([]link, 0, min(n, len(p.authors))+1)
	p.products.addAll(own)
	for i, other := range p.authors {
		vector := p.voices[p.voiceOf[i]].vector
		if cosine := p.products.dot(vector); other.author != a && cosine > 0 {
			nearest = keepBest(nearest, link{To: int32(i), Weight: cosine})
			if inCrowd[other.author.key] || len(members) == 0 {
				others.addAll(vector)
			}
		}
	}
	// inCommon empties the tally of the others.
	inCommon := func() []string {
		var shared []entry
		for _, x := range own {
			if product := x.value * others.totals[x.term]; product > 0 {
				shared = append(shared, entry{x.term, product})
			}
		}
		others.clear()
		return p.names(shared)
	}
	e.Terms = inCommon()
	for _, l := range nearest[:min(len(nearest), n)] {
		other := p.authors[l.To].author.key
		others.addAll(p.voices[p.voiceOf[l.To]].vector)
		e.Nearest = append(e.Nearest, NearAuthor{other, min(l.Weight, 1), inCrowd[other], inCommon()})
	}
	return e
}
