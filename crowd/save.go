package crowd

import (
	"iter"
	"time"
)

// A Head is what a saved stream holds besides its messages and its last snapshot.
type Head struct {
	Clock     time.Time // zero for a stream that has seen nothing
	LastCrowd int64     // the highest id ever given
	Shape     string    // of the [Config]
	Idle      bool      // no snapshot falls due until there is another message
}

// Saved is a stream as it was stored.
type Saved struct {
	Head
	Messages iter.Seq2[Message, error] // in any order
	Muted    []string
	// Crowds are the ids of the last snapshot, and CrowdOf gives the one of each of its members.
	Crowds  []int64
	CrowdOf map[string]int64
}

// Changes turn what a stream was restored from into what it holds now.
type Changes struct {
	// The stored messages before ExpiredBefore go, and all those of the Rewritten authors.
	ExpiredBefore time.Time
	Rewritten     []string
	// Added comes after those have gone.
	Added iter.Seq[Message]
	Muted map[string]bool // false for an author who is muted no longer
}

// Restore returns a stream that goes on from a saved one.
func Restore(config Config, saved Saved) (*Stream, error) {
	s := New(config)
	s.clock, s.lastCrowd, s.lastCrowds, s.crowdOf = saved.Clock.UnixMicro(), saved.LastCrowd, saved.Crowds, saved.CrowdOf
	for _, key := range saved.Muted {
		s.muted[key] = true
	}
	for m, err := range saved.Messages {
		if err != nil {
			return nil, err
		}
		s.keep(m, true)
	}
	return s, nil
}

// rewrite has all of an author's messages stored anew.
func (s *Stream) rewrite(a *author) {
	hasRows := false
	for i := range a.messages {
		hasRows, a.messages[i].stored = hasRows || a.messages[i].stored, false
	}
	if hasRows {
		s.changes.Rewritten = append(s.changes.Rewritten, a.key)
	}
}

// Save returns the state of the stream, which must not change until the added messages have been read.
func (s *Stream) Save() (Head, Changes) {
	s.purge()
	changes := s.changes
	changes.Added = func(yield func(Message) bool) {
		for _, a := range s.authors {
			for _, m := range a.messages {
				if !m.stored && !yield(Message{a.key, m.id, timeOf(m.at), s.vocabulary.texts(m.terms), m.text}) {
					return
				}
			}
		}
	}
	return Head{Clock: s.Now(), LastCrowd: s.lastCrowd, Shape: s.config.Shape(), Idle: s.idle()}, changes
}
