package crowd

import (
	"slices"
	"time"
)

// An Erasure is a term that the snapshots after a time should no longer show.
type Erasure struct {
	Term  string
	Since time.Time
}

// RemoveMessage forgets a message. It returns the terms that no other active message has.
func (s *Stream) RemoveMessage(key, id string) (erasures []Erasure) {
	a := s.authors[key]
	if _, held := a.sentAt(id); !held {
		return nil
	}
	s.rewrite(a)
	s.drop(a, func(m *message) bool { return m.id == id }, func(e Erasure) { erasures = append(erasures, e) })
	return erasures
}

// RemoveAuthor forgets an author's messages, place in the last snapshot and muting, and takes the
// author's name out of the messages that mention it. It returns that mention, and the terms that
// no other active message has.
func (s *Stream) RemoveAuthor(key string) []Erasure {
	delete(s.crowdOf, key)
	s.Mute(key, false)
	erasures := []Erasure{{Term: Mention(key)}}
	if a := s.authors[key]; a != nil {
		s.rewrite(a)
		s.drop(a, func(*message) bool { return true }, func(e Erasure) { erasures = append(erasures, e) })
	}
	s.struck = s.vocabulary.strike(Mention(key)) || s.struck
	return erasures
}

// Mute keeps an author out of all crowds, or lets the author back in. The messages stay.
func (s *Stream) Mute(key string, muted bool) {
	if s.muted[key] != muted {
		s.muted[key], s.changes.Muted[key] = muted, muted
	}
}

// purge takes struck terms out of the messages. One pass serves any number of removals.
func (s *Stream) purge() {
	if !s.struck {
		return
	}
	s.struck = false
	for _, a := range s.authors {
		changed := false
		for i := range a.messages {
			a.messages[i].terms = slices.DeleteFunc(a.messages[i].terms, func(id termID) bool {
				if s.vocabulary.terms[id].text != "" {
					return false
				}
				s.vocabulary.release(id, nil)
				changed = true
				return true
			})
		}
		if changed {
			s.rewrite(a)
		}
	}
}

// Columns returns the terms and the times of some erasures.
func Columns(erasures []Erasure) (terms []string, since []time.Time) {
	for _, e := range erasures {
		terms, since = append(terms, e.Term), append(since, e.Since)
	}
	return terms, since
}
