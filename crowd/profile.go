package crowd

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"time"
)

// How much a term counts, against 1 for a word.
const (
	// A hashtag counts as its word, twice. It leaves a trace of itself too, by which it names a crowd,
	// and which makes it enough for a link.
	hashtagCount, hashtagTrace = 2, 0.01
	mentionCount               = 0.3
	// Messages come to the point first, so a term after ten others counts half, and no less than a tenth later.
	halvedAfter, lateCount = 10, 0.1
)

// A voice is one or more authors whose profiles have the same terms. Methods group voices, so a
// storm of copies is never cut up, and weighs no more than one author.
type voice struct {
	// vector has length 1 but for the terms that no other voice has, which are left out. If it has more
	// than memberTerms, they are sorted, the heaviest first.
	vector  []entry
	authors int32
}

// A speaker is an author with the messages that are active at one time, of which there is at least one.
type speaker struct {
	author     *author
	first, end int32
	latestAt   instant
}

func (a speaker) messages() []message { return a.author.messages[a.first:a.end] }
func (a speaker) latest() *message    { return &a.author.messages[a.end-1] }

// A population is the active authors at one time, in an order that depends on their messages alone.
// It only reads its stream.
type population struct {
	config     *Config
	vocabulary *vocabulary
	at         instant
	threads    int

	authors []speaker // by the time of their latest message
	voiceOf []int32   // of each author
	voices  []voice   // in the order of their first authors
	*workspace
}

// A workspace has an element for every term of a stream. It is used again and again, since a small
// population has few of those terms.
type workspace struct {
	scores          []termScore
	used            []termID // the terms that have a score
	tally, products *tally   // empty between uses
}

func (s *Stream) workspace() *workspace {
	w, _ := s.workspaces.Get().(*workspace)
	if size := len(s.vocabulary.terms); w == nil || len(w.scores) < size {
		size += size / 8
		return &workspace{scores: make([]termScore, size), tally: newTally(size), products: newTally(size)}
	}
	for _, id := range w.used {
		w.scores[id] = termScore{}
	}
	w.used = w.used[:0]
	return w
}

// population weighs the messages that are active at one time, and no newer than another, into vectors.
// The stream must be tidy.
func (s *Stream) population(at, newest instant, threads int) *population {
	p := &population{config: &s.config, vocabulary: &s.vocabulary, at: at, threads: threads, authors: make([]speaker, 0, len(s.authors))}
	for _, a := range s.authors {
		if active := a.between(s.horizonAt(at), newest); active.first < active.end && !s.muted[a.key] {
			p.authors = append(p.authors, active)
		}
	}
	slices.SortFunc(p.authors, func(a, b speaker) int {
		if a.latestAt != b.latestAt {
			return cmp.Compare(a.latestAt, b.latestAt)
		}
		return strings.Compare(a.author.key, b.author.key)
	})
	p.voiceOf, p.voices = make([]int32, len(p.authors)), make([]voice, 0, len(p.authors))
	p.workspace = s.workspace()
	p.countTerms()
	p.weigh()
	return p
}

// present returns the population at the stream's clock.
func (s *Stream) present() *population {
	s.tidy()
	return s.population(s.clock, s.clock, s.config.Threads)
}

func (a *author) between(oldest, newest instant) speaker {
	first := sort.Search(len(a.messages), func(i int) bool { return a.messages[i].at >= oldest })
	end := sort.Search(len(a.messages), func(i int) bool { return a.messages[i].at > newest })
	return speaker{a, int32(first), int32(end), a.messages[max(end-1, 0)].at}
}

// remaining returns the share of something that is left after a time: the paper's lambda to the
// power of that time. With a half-life of 0, nothing fades.
func remaining(age instant, halfLife time.Duration) float32 {
	if halfLife == 0 || age == 0 {
		return 1
	}
	return float32(math.Exp2(-float64(age) / float64(halfLife.Microseconds())))
}

// recent yields an author's active messages that have not faded away, newest first, with what is
// left of each at the time of the newest.
func (p *population) recent(a speaker) iter.Seq2[*message, float32] {
	const negligible = 0.002 // nine half-lives
	return func(yield func(*message, float32) bool) {
		messages := a.messages()
		for i := len(messages) - 1; i >= 0; i-- {
			left := remaining(a.latestAt-messages[i].at, p.config.ProfileHalfLife)
			if left < negligible || !yield(&messages[i], left) {
				return
			}
		}
	}
}

// countMessage adds a message's terms to a tally.
func (p *population) countMessage(t *tally, m *message, weight float32) {
	for i, id := range m.terms {
		count := weight * (halvedAfter/float32(halvedAfter+i) + lateCount)
		switch term := &p.vocabulary.terms[id]; {
		case p.config.RawCounts:
			count = weight
		case term.sign == '#':
			t.add(term.word, float32(count*hashtagCount))
			count *= hashtagTrace
		case term.sign == '@':
			count *= mentionCount
		}
		t.add(id, count)
	}
}

// countProfile adds an author's messages to the population's tally, and returns what identifies the
// author's voice. For someone who has joined a storm, nothing else counts.
func (p *population) countProfile(a speaker, storms map[uint64]bool) (fingerprint uint64) {
	if wording := a.latest().wording; storms[wording] {
		p.countMessage(p.tally, a.latest(), 1)
		return wording
	}
	for m, left := range p.recent(a) {
		p.countMessage(p.tally, m, left)
	}
	for _, term := range p.tally.terms {
		fingerprint += p.vocabulary.terms[term].hash
	}
	return fingerprint
}

// storms returns the wordings that many authors' latest messages have, unless they are as short as a greeting.
func (p *population) storms() map[uint64]bool {
	const minAuthors, minTerms = 20, 3
	wordings := make([]uint64, 0, len(p.authors))
	for _, a := range p.authors {
		if len(a.latest().terms) >= minTerms {
			wordings = append(wordings, a.latest().wording)
		}
	}
	slices.Sort(wordings)
	storms := map[uint64]bool{}
	for i := minAuthors - 1; i < len(wordings); i++ {
		if wordings[i] == wordings[i-minAuthors+1] && wordings[i] != 0 {
			storms[wordings[i]] = true
		}
	}
	return storms
}

// A termScore says how widely a term is used, and what follows from that.
type termScore struct {
	faded  float32 // the paper's score
	voices int32
	weight float32 // by which counts are multiplied; 0 unless it is a key dimension
	// The term's postings in an inverted index.
	first, postings int32
}

// countTerms gives each author a voice, whose vector for now is the author's profile (section 3.1):
// the counts of the terms, each faded by its age. It also scores each term (section 3.3).
func (p *population) countTerms() {
	const chunkEntries, leastScore = 1 << 14, 1e-9
	voiceWith := make(map[uint64]int32, len(p.authors))
	storms := p.storms()
	var free []entry
	for i, a := range p.authors {
		fingerprint := p.countProfile(a, storms)
		left := max(remaining(p.authors[len(p.authors)-1].latestAt-a.latestAt, p.config.TermHalfLife), leastScore)
		if v, heard := voiceWith[fingerprint]; heard && len(p.tally.terms) > 0 {
			p.voiceOf[i] = v
			p.voices[v].authors++
			p.tally.clear()
			if bits.OnesCount32(uint32(p.voices[v].authors)) == 1 { // copies score once more each time they double
				p.score(p.voices[v].vector, left, 0)
			}
			continue
		}
		if size := len(p.tally.terms) + 1; len(free) < size { // weigh adds the author's name
			free = make([]entry, max(size, min(chunkEntries, 16*len(p.authors))))
		}
		profile := p.tally.take(free[:0])
		profile, free = profile[:len(profile):len(profile)+1], free[len(profile)+1:]
		p.voiceOf[i], voiceWith[fingerprint] = int32(len(p.voices)), int32(len(p.voices))
		p.voices = append(p.voices, voice{profile, 1})
		p.score(profile, left, 1)
	}
}

// score adds a profile to the scores of its terms. Unless counts are raw, each gains the same, so that
// nobody can make a term look common by repeating it.
func (p *population) score(profile []entry, left float32, newVoices int32) {
	for _, e := range profile {
		amount := left
		if p.config.RawCounts {
			amount = float32(left * e.value)
		}
		score := &p.scores[e.term]
		if score.voices == 0 {
			p.used = append(p.used, e.term)
		}
		score.faded, score.voices = score.faded+amount, score.voices+newVoices
	}
}
