package crowd

// How much a term counts, against 1 for a word.
const (
	// A hashtag counts as its word, twice. It leaves a trace of itself too, by which it names a crowd,
	// and which makes it enough for a link.
	hashtagCount, hashtagTrace = 2, 0.01
	mentionCount               = 0.3
	// Messages come to the point first, so a term after ten others counts half, and no less than a tenth later.
	halvedAfter, lateCount = 10, 0.1
)

// count returns how much a message adds to each term of its author's profile. A profile holds only
// so many terms, and further ones would just swell the vocabulary.
func (s *Stream) count(terms []string) []entry {
	s.counts = s.counts[:0]
	for i, text := range firstDistinct(terms, profileTerms) {
		count := halvedAfter/float32(halvedAfter+i) + lateCount
		switch {
		case s.config.RawCounts:
			count = 1
		case text[0] == '#':
			s.counts = append(s.counts, entry{s.vocabulary.intern(text[1:]), count * hashtagCount})
			count *= hashtagTrace
		case text[0] == '@':
			count *= mentionCount
		}
		s.counts = append(s.counts, entry{s.vocabulary.intern(text), count})
	}
	return s.counts
}

// firstDistinct returns the longest beginning of terms that has at most n different ones.
func firstDistinct(terms []string, n int) []string {
	if len(terms) <= n {
		return terms
	}
	seen := make(map[string]bool, n+1)
	for i, term := range terms {
		seen[term] = true
		if len(seen) > n {
			return terms[:i]
		}
	}
	return terms
}

// score adds a message to the scores of its terms (Proposition 3.2). Unless counts are raw, only
// the terms that are new to the author's profile gain, so that nobody can make one look common, or
// push others out of the key dimensions, by repeating it.
func (s *Stream) score(a *author, counts []entry, at instant) {
	v, raw := &s.vocabulary, s.config.RawCounts
	amount := v.halfLife.remaining(at, s.clock)
	if raw || len(a.profile.counts) == 0 {
		v.uses.add(amount, s.clock, v.halfLife)
	}
	known := s.termValues()
	if !raw {
		defer scatter(a.profile.counts, known)()
	}
	for _, e := range counts {
		if known[e.term] != 0 {
			continue
		}
		t := &v.terms[e.term]
		t.score.add(amount, s.clock, v.halfLife)
		t.changed = true
		if !raw {
			known[e.term] = 1
		}
	}
	for _, e := range counts {
		known[e.term] = 0
	}
}
