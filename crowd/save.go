package crowd

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"
)

// A Record is a saved author or term.
type Record struct {
	Key  string
	Data []byte
}

// Changes turn the records that a stream was restored from into those that it has now.
type Changes struct {
	Delete []string // is applied first, and includes the keys of changed records
	Insert iter.Seq[Record]
}

// A Head is what a saved stream holds besides its records and its last snapshot.
type Head struct {
	Clock     time.Time
	LastCrowd int64  // the highest id ever given
	Shape     string // of the [Config]
	Idle      bool   // no snapshot falls due until there is another message
	Data      []byte // nil for a stream that has seen nothing
}

type counters struct {
	LastSerial     int64
	Uses, KeyFloor fading
	Thinned        map[int64]bool `json:",omitempty"`
}

// Shape is the same for two configurations if vectors that were made under one serve the other.
func (c Config) Shape() string {
	const weighing = 2 // counts the versions of how vectors and links are made
	return fmt.Sprintf("%d %s %v %d %q %t %d %d %d",
		weighing, c.Method, c.MinSimilarity, c.KeyTerms, c.Keywords, c.RawCounts, c.SignatureBits, c.PrefixTrees, c.Seed)
}

// Save returns the state of the stream, which must not change until the inserts have been read.
func (s *Stream) Save() (head Head, authors, terms Changes, err error) {
	v := &s.vocabulary
	head = Head{Clock: s.Now(), LastCrowd: s.lastCrowd, Shape: s.config.Shape(), Idle: s.idle()}
	head.Data, err = json.Marshal(counters{s.lastSerial, v.uses, v.keyFloor, s.lostMembers})

	authors.Delete, terms.Delete = slices.Clone(s.forgotten), slices.Clone(v.dropped)
	for _, a := range s.active {
		if a.changed && a.stored {
			authors.Delete = append(authors.Delete, a.key)
		}
	}
	for _, t := range v.terms {
		if t.changed && t.stored {
			terms.Delete = append(terms.Delete, t.text)
		}
	}
	authors.Insert = func(yield func(Record) bool) {
		for _, a := range s.active {
			if a.changed && !yield(Record{a.key, s.packAuthor(a)}) {
				return
			}
		}
	}
	terms.Insert = func(yield func(Record) bool) {
		for _, t := range v.terms {
			if t.changed && t.score.at(s.clock, v.halfLife) > 0 && !yield(Record{t.text, packScore(t.score)}) {
				return
			}
		}
	}
	return head, authors, terms, err
}

// Restore returns a stream that goes on from a saved one. CrowdOf gives the crowd of each member
// of its last snapshot. Under a configuration of another shape, all profiles are weighed anew.
func Restore(config Config, head Head, authors, terms iter.Seq2[Record, error], crowdOf map[string]int64) (*Stream, error) {
	s := New(config)
	s.lastCrowd = head.LastCrowd
	if head.Data == nil {
		return s, nil
	}
	c := counters{Thinned: s.lostMembers} // which is filled in place
	if err := json.Unmarshal(head.Data, &c); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	v := &s.vocabulary
	s.clock, s.lastSerial, s.crowdOf, v.uses, v.keyFloor = head.Clock.UnixMicro(), c.LastSerial, crowdOf, c.Uses, c.KeyFloor
	for record, err := range terms {
		if err == nil {
			err = v.unpackTerm(record)
		}
		if err != nil {
			return nil, err
		}
	}
	for record, err := range authors {
		if err == nil {
			err = s.unpackAuthor(record)
		}
		if err != nil {
			return nil, err
		}
	}
	s.active = slices.SortedFunc(maps.Values(s.authors), bySerial)
	reshaped := head.Shape != config.Shape()
	for _, a := range s.active {
		if reshaped {
			a.vector, a.links, a.serial, a.stale, a.changed = nil, nil, 0, true, true
		} else if a.serial != 0 {
			s.grouper.restore(a)
		}
	}
	return s, nil
}
