package crowd

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// A Message is something that an author said.
type Message struct {
	Author string
	ID     string // optional; a second message of an author with the same one is a resend
	At     time.Time
	Terms  []string
	Text   string // is dropped unless Config.KeepTexts is set
}

// An Outcome is what became of a message.
type Outcome int

// The outcomes.
const (
	Counted Outcome = iota
	Empty           // it has no terms
	Resent
	TooLate // it would be forgotten already
)

// maxMessageTerms is the most distinct terms of a message that count.
const maxMessageTerms = 256

// An instant is microseconds since the Unix epoch, which is as fine as PostgreSQL keeps time.
type instant = int64

// A message is a [Message] as a stream holds it.
type message struct {
	at       instant
	id, text string
	terms    []termID
	wording  uint64 // is equal for messages that have the same terms, whomever they mention
	stored   bool   // it was restored, and its row is still right
}

// An author is someone with a message in the stream.
type author struct {
	key      string
	messages []message
	// sent has the newest time of each message id. It is nil while the messages are few enough to search.
	sent     map[string]instant
	unsorted bool
}

// sentAt returns the newest time of a message with an id.
func (a *author) sentAt(id string) (at instant, found bool) {
	const searched = 16
	if a == nil || id == "" {
		return 0, false
	}
	if a.sent == nil && len(a.messages) > searched {
		a.sent = map[string]instant{}
		for _, m := range a.messages {
			a.note(m)
		}
	}
	if a.sent != nil {
		at, found = a.sent[id]
		return at, found
	}
	for _, m := range a.messages {
		if m.id == id && (!found || m.at > at) {
			at, found = m.at, true
		}
	}
	return at, found
}

func (a *author) note(m message) {
	if at, found := a.sent[m.id]; a.sent != nil && (!found || m.at > at) {
		a.sent[m.id] = m.at
	}
}

func (a *author) latest() *message { return &a.messages[len(a.messages)-1] }

// A Stream holds the active messages: those of the last Config.ActiveFor. It is not safe for
// concurrent use.
type Stream struct {
	config     Config
	clock      instant
	vocabulary vocabulary
	authors    map[string]*author
	muted      map[string]bool
	struck     bool // some messages hold terms that have been struck
	changes    Changes
	workspaces sync.Pool

	lastCrowd  int64
	lastCrowds []int64          // those of the last snapshot
	crowdOf    map[string]int64 // at the last snapshot
}

// New returns a stream that has seen nothing.
func New(config Config) *Stream {
	return &Stream{
		config:     config,
		clock:      time.Time{}.UnixMicro(),
		vocabulary: vocabulary{ids: map[string]termID{}},
		authors:    map[string]*author{},
		muted:      map[string]bool{},
		changes:    Changes{Muted: map[string]bool{}},
	}
}

func (s *Stream) idle() bool { return len(s.authors)+len(s.lastCrowds) == 0 }

// Now returns the time by the stream's clock.
func (s *Stream) Now() time.Time { return timeOf(s.clock) }

func timeOf(at instant) time.Time { return time.UnixMicro(at).UTC() }

// NextSnapshot returns the first multiple of every that is after a time.
func NextSnapshot(after time.Time, every time.Duration) time.Time {
	at, step := after.UnixMicro(), every.Microseconds()
	return timeOf(at - (at%step+step)%step + step)
}

// horizonAt returns the time of the oldest message that is active at some time.
func (s *Stream) horizonAt(at instant) instant { return at - s.config.ActiveFor.Microseconds() }

func (s *Stream) add(m Message) Outcome {
	at := m.At.UnixMicro()
	first, seen := s.authors[m.Author].sentAt(m.ID)
	switch {
	case at < s.horizonAt(s.clock):
		return TooLate
	case len(m.Terms) == 0:
		return Empty
	case seen && first >= s.horizonAt(s.clock):
		return Resent
	}
	m.Terms = firstDistinct(m.Terms, maxMessageTerms)
	s.keep(m, false)
	return Counted
}

func (s *Stream) keep(m Message, stored bool) {
	a := s.authors[m.Author]
	if a == nil {
		a = &author{key: strings.Clone(m.Author)}
		s.authors[a.key] = a
	}
	kept := message{at: m.At.UnixMicro(), id: strings.Clone(m.ID), terms: make([]termID, len(m.Terms)), stored: stored}
	if s.config.KeepTexts {
		kept.text = strings.Clone(m.Text)
	}
	for i, term := range m.Terms {
		kept.terms[i] = s.vocabulary.use(term)
		if t := &s.vocabulary.terms[kept.terms[i]]; t.sign != '@' {
			kept.wording += t.hash
		}
	}
	a.note(kept)
	a.unsorted = a.unsorted || len(a.messages) > 0 && a.latest().at >= kept.at
	a.messages = append(a.messages, kept)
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

// expire drops the messages that were no longer active at a snapshot. Nothing else drops them, so what a
// stream holds does not depend on when it was saved.
func (s *Stream) expire(snapshotAt instant) {
	horizon := s.horizonAt(snapshotAt)
	for _, a := range s.authors {
		if a.unsorted || a.messages[0].at < horizon {
			s.drop(a, func(m *message) bool { return m.at < horizon }, func(Erasure) {})
		}
	}
	s.changes.ExpiredBefore = timeOf(horizon)
}

// drop forgets some of an author's messages, and the author if none is left. It reports the terms
// that no other message has.
func (s *Stream) drop(a *author, which func(*message) bool, unused func(Erasure)) {
	a.messages = slices.DeleteFunc(a.messages, func(m message) bool {
		if !which(&m) {
			return false
		}
		if a.sent[m.id] == m.at {
			delete(a.sent, m.id)
		}
		for _, id := range m.terms {
			s.vocabulary.release(id, func(term string) { unused(Erasure{term, timeOf(m.at)}) })
		}
		return true
	})
	if len(a.messages) == 0 {
		delete(s.authors, a.key)
	}
}
