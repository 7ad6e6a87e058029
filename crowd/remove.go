package crowd

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rrwd/rrwd/internal/lineage"
)

// Remove forgets an author, including the author's place in the last snapshot.
func (s *Stream) Remove(key string) {
	if id, member := s.crowdOf[key]; member {
		s.lostMembers[id] = true
		delete(s.crowdOf, key)
	}
	s.vocabulary.erase(Mention(key))
	if a := s.authors[key]; a != nil {
		s.forget(a)
	}
	if mention, known := s.vocabulary.ids[Mention(key)]; known {
		s.removeMention(mention)
	}
}

// removeMention takes a mention out of every profile, or the next snapshot could name a crowd by it.
func (s *Stream) removeMention(mention termID) {
	if s.mentioners == nil {
		s.mentioners = map[termID][]*author{}
		for _, a := range s.active {
			s.noteMentions(a, a.profile.counts)
			s.noteMentions(a, a.vector)
		}
	}
	candidates := s.mentioners[mention]
	delete(s.mentioners, mention)
	slices.SortFunc(candidates, func(a, b *author) int { return cmp.Compare(a.key, b.key) })
	is := func(e entry) bool { return e.term == mention }
	for _, a := range candidates {
		if slices.ContainsFunc(a.profile.counts, is) || slices.ContainsFunc(a.vector, is) {
			a.profile.counts, a.changed = slices.DeleteFunc(a.profile.counts, is), true
			if a.serial != 0 {
				s.refresh(a)
			}
		}
	}
}

func (s *Stream) noteMentions(a *author, entries []entry) {
	for _, e := range entries {
		if strings.HasPrefix(s.vocabulary.terms[e.term].text, "@") {
			s.mentioners[e.term] = append(s.mentioners[e.term], a)
		}
	}
}

// endEmptied ends the crowds that removals left without members. Package lineage knows a crowd only
// through its members, so it reports no end for these.
func (s *Stream) endEmptied() (events []lineage.Event) {
	for _, id := range s.crowdOf {
		delete(s.lostMembers, id)
	}
	for _, id := range slices.Sorted(maps.Keys(s.lostMembers)) {
		events = append(events, lineage.Event{Kind: lineage.Ended, Group: id})
	}
	clear(s.lostMembers)
	return events
}
