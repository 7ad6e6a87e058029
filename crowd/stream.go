package crowd

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rrwd/rrwd/internal/unionfind"
)

// A Message is something that an author said.
type Message struct {
	Author string
	ID     string // optional; a second message of an author with the same one is a resend
	At     time.Time
	Terms  []string
}

// An Outcome is what became of a message.
type Outcome int

// The outcomes.
const (
	Counted Outcome = iota
	Empty           // it has no terms
	Resent
	TooLate // its author would be forgotten already
)

// An author is someone who has written within Config.ActiveFor.
type author struct {
	key       string
	lastAt    instant
	messageID string             // of the message at lastAt
	seen      map[uint64]instant // the hashes of recent message ids
	profile   profile

	stale  bool    // the profile has changed since it was weighed
	vector []entry // as last weighed
	serial int64   // counts vectors, in the order in which they were made; 0 before the first

	links       []link // for Nearest and CDA
	signature   uint64 // for CDA
	fingerprint uint64 // of the terms of the profile as last weighed; 0 until it is needed

	place   int32 // in Stream.active, during a snapshot
	changed bool  // since the stream was restored
	stored  bool  // it was restored
}

// A grouper is the part in which the methods differ.
type grouper interface {
	// add compares an author's new vector with the others.
	add(*author)
	// restore indexes a saved author, whom add has compared already. Authors come in the order of their serials.
	restore(*author)
	// remove undoes add or restore.
	remove(*author)
	// join puts the active authors who belong together into the same set.
	join(active []*author, groups unionfind.Sets)
}

// A Stream follows the authors of messages. It is not safe for concurrent use.
type Stream struct {
	config     Config
	grouper    grouper
	vocabulary vocabulary

	clock       instant
	lastSerial  int64
	lastCrowd   int64
	authors     map[string]*author
	active      []*author            // the same authors; prepareSnapshot sorts them by serial
	crowdOf     map[string]int64     // at the last snapshot
	forgotten   []string             // stored authors who are gone
	lastTerms   map[int64]crowdTerms // for each crowd of the last snapshot
	lostMembers map[int64]bool       // the crowds from which an author was removed
	mentioners  map[termID][]*author // who may hold each mention; from a removal until the next snapshot

	scratch         []float32
	counts, weights []entry
	pairs           []pair
}

// New returns a stream that has seen nothing.
func New(config Config) *Stream {
	s := &Stream{
		config:      config,
		vocabulary:  vocabulary{halfLife: halfLife(config.TermHalfLife), ids: map[string]termID{}, keywords: map[string]bool{}},
		clock:       time.Time{}.UnixMicro(),
		authors:     map[string]*author{},
		lostMembers: map[int64]bool{},
	}
	for _, keyword := range (Tokeniser{}).Terms(config.Keywords) {
		s.vocabulary.keywords[strings.TrimPrefix(keyword, "#")] = true
	}
	switch config.Method {
	case CDA:
		s.grouper = newSignatures(s)
	case Exact:
		s.grouper = allPairs{s}
	default:
		s.grouper = &neighbours{stream: s}
	}
	return s
}

// Advance moves the clock on, and passes each snapshot that falls due to take. A snapshot covers
// the messages that were added before the clock reached it. After an error from take, the stream
// is of no further use.
func (s *Stream) Advance(to time.Time, take func(Snapshot) error) error {
	for !s.idle() {
		due := NextSnapshot(s.Now(), s.config.SnapshotEvery)
		if due.After(to) {
			break
		}
		s.clock = due.UnixMicro()
		if err := take(s.snapshot()); err != nil {
			return err
		}
	}
	s.clock = max(s.clock, to.UnixMicro())
	return nil
}

func (s *Stream) idle() bool { return len(s.authors)+len(s.crowdOf)+len(s.lostMembers) == 0 }

// Now returns the time by the stream's clock.
func (s *Stream) Now() time.Time { return time.UnixMicro(s.clock).UTC() }

// NextSnapshot returns the first multiple of every that is after a time.
func NextSnapshot(after time.Time, every time.Duration) time.Time {
	at, step := after.UnixMicro(), every.Microseconds()
	return time.UnixMicro(at - (at%step+step)%step + step).UTC()
}

// Add counts a message. One that is ahead of the clock counts as sent at the clock's time.
func (s *Stream) Add(m Message) Outcome {
	at, a := min(m.At.UnixMicro(), s.clock), s.authors[m.Author]
	switch {
	case s.expired(at):
		return TooLate
	case len(m.Terms) == 0:
		return Empty
	case a == nil:
		a = &author{key: strings.Clone(m.Author), lastAt: at}
		s.authors[a.key], s.active = a, append(s.active, a)
	}
	if m.ID != "" {
		if isNew := s.recordID(a, hashText(m.ID), at); !isNew {
			return Resent
		}
	}
	if at >= a.lastAt {
		a.lastAt, a.messageID = at, strings.Clone(m.ID)
	}
	counts := s.count(m.Terms)
	s.score(a, counts, at)
	a.profile.add(s, counts, at)
	if s.mentioners != nil {
		s.noteMentions(a, counts)
	}
	a.stale, a.changed = true, true
	if s.config.Method == CDA {
		s.refresh(a)
	}
	return Counted
}

func (s *Stream) expired(at instant) bool { return at < s.clock-s.config.ActiveFor.Microseconds() }

// recordID reports whether a message's id is new, and records it. An id is kept until a resend
// would be refused as too late anyway.
func (s *Stream) recordID(a *author, id uint64, at instant) bool {
	if first, seen := a.seen[id]; seen && !s.expired(first) {
		return false
	}
	if step := s.config.SnapshotEvery.Microseconds(); at/step > a.lastAt/step { // once between two snapshots
		maps.DeleteFunc(a.seen, func(_ uint64, first instant) bool { return s.expired(first) })
	}
	a.remember(id, at)
	return true
}

func (a *author) remember(id uint64, at instant) {
	if a.seen == nil {
		a.seen = map[uint64]instant{}
	}
	a.seen[id] = at
}

// refresh gives an author a new vector.
func (s *Stream) refresh(a *author) {
	if a.serial != 0 {
		s.grouper.remove(a)
	}
	s.lastSerial++
	a.vector, a.serial, a.stale, a.changed = s.weigh(a), s.lastSerial, false, true
	a.fingerprint = 0
	s.grouper.add(a)
}

func (s *Stream) forget(a *author) {
	if a.serial != 0 {
		s.grouper.remove(a)
	}
	if a.stored {
		s.forgotten = append(s.forgotten, a.key)
	}
	delete(s.authors, a.key)
	*a = author{} // prepareSnapshot takes it out of the active ones
}

// prepareSnapshot forgets the authors who have fallen silent, and weighs the profiles that have changed.
func (s *Stream) prepareSnapshot() {
	s.mentioners = nil
	var stale []*author
	for _, a := range s.active {
		switch {
		case a.key == "":
		case s.expired(a.lastAt):
			s.forget(a)
		case a.stale:
			stale = append(stale, a)
		}
	}
	s.active = slices.DeleteFunc(s.active, func(a *author) bool { return a.key == "" })
	s.vocabulary.rank(s.config.KeyTerms, s.clock)
	s.vocabulary.sweep(s.active, s.clock)
	slices.SortFunc(stale, func(a, b *author) int { return cmp.Or(cmp.Compare(a.lastAt, b.lastAt), cmp.Compare(a.key, b.key)) })
	for _, a := range stale {
		s.refresh(a)
	}
	slices.SortFunc(s.active, bySerial)
	for i, a := range s.active {
		a.place = int32(i)
	}
}

func bySerial(a, b *author) int { return cmp.Compare(a.serial, b.serial) }
