package crowd

import (
	"cmp"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/internal/unionfind"
)

// A Snapshot is the crowds at one time.
type Snapshot struct {
	At     time.Time
	Active int     // authors, in a crowd or not
	Crowds []Crowd // the largest first
	Events []lineage.Event
}

// A Crowd is two or more authors who are talking about the same thing.
type Crowd struct {
	ID      int64    `json:"crowd,omitzero"` // 0 in a preview, until a snapshot names it
	Terms   []string `json:"terms"`          // which set it apart, the most telling first
	Members []Member `json:"members"`
}

// A Member is an author in a crowd.
type Member struct {
	Author    string `json:"author"`
	MessageID string `json:"message_id,omitempty"` // of the author's latest message, if it had one
}

// crowdTerms remembers the terms of a crowd for as long as its members and their vectors stay the same.
type crowdTerms struct {
	serials []int64
	terms   []string
}

func (s *Stream) snapshot() Snapshot {
	snapshot, last := s.findCrowds()
	snapshot.Events = append(snapshot.Events, s.endEmptied()...)
	s.lastCrowd, s.crowdOf = last, make(map[string]int64, len(s.crowdOf))
	for _, c := range snapshot.Crowds {
		for _, m := range c.Members {
			s.crowdOf[m.Author] = c.ID
		}
	}
	return snapshot
}

// Preview returns the crowds as a snapshot would find them now, without events, and with the id 0
// for those that no snapshot has named. It changes the vectors, so later snapshots would be
// wrong: save the stream first, and do not use it afterwards.
func (s *Stream) Preview() Snapshot {
	preview, _ := s.findCrowds()
	for i, c := range preview.Crowds {
		if c.ID > s.lastCrowd {
			preview.Crowds[i].ID = 0
		}
	}
	preview.Events = nil
	return preview
}

func (s *Stream) findCrowds() (_ Snapshot, lastCrowd int64) {
	s.prepareSnapshot()
	groups := s.groups()
	keys := make([][]string, len(groups))
	for i, group := range groups {
		keys[i] = make([]string, len(group))
		for j, a := range group {
			keys[i][j] = a.key
		}
	}
	match := lineage.Match(s.crowdOf, keys, s.lastCrowd)

	crowds, names := make([]Crowd, len(groups)), make(map[int64]crowdTerms, len(groups))
	for i, group := range groups {
		members, serials := make([]Member, len(group)), make([]int64, len(group))
		for j, a := range group {
			members[j], serials[j] = Member{a.key, a.messageID}, a.serial
		}
		name := s.lastTerms[match.IDs[i]]
		if !slices.Equal(name.serials, serials) {
			name = crowdTerms{serials, s.distinctiveTerms(group)}
		}
		crowds[i], names[match.IDs[i]] = Crowd{match.IDs[i], name.terms, members}, name
	}
	s.lastTerms = names
	slices.SortFunc(crowds, func(a, b Crowd) int {
		return cmp.Or(cmp.Compare(len(b.Members), len(a.Members)), cmp.Compare(a.ID, b.ID))
	})
	return Snapshot{s.Now(), len(s.active), crowds, match.Events}, match.Last
}

// groups returns the sets of two or more that the method makes of the active authors.
func (s *Stream) groups() (groups [][]*author) {
	joined := unionfind.New(len(s.active))
	s.grouper.join(s.active, joined)
	groupOf := make([]int32, len(s.active)) // of each root, from 1
	for _, a := range s.active {
		root := joined.Root(a.place)
		if root == a.place {
			continue
		}
		if groupOf[root] == 0 {
			groups = append(groups, append(make([]*author, 0, 4), s.active[root]))
			groupOf[root] = int32(len(groups))
		}
		groups[groupOf[root]-1] = append(groups[groupOf[root]-1], a)
	}
	return groups
}

// distinctiveTerms returns the terms that add most to the cosines between a group's members. A term
// that only one of them used adds nothing, so it is never shown.
func (s *Stream) distinctiveTerms(group []*author) []string {
	const maxShown, minShareOfBest = 8, 0.01
	// To bound the work, a large group is judged by each member's heaviest terms.
	const termBudget = 512
	perMember := max(termBudget/len(group), 16)
	totals, products := s.termValues(), s.weights[:0]
	for _, a := range group {
		for _, e := range a.vector[:min(len(a.vector), perMember)] {
			if total := totals[e.term]; total > 0 {
				products = append(products, entry{e.term, total * e.value})
			}
			totals[e.term] += e.value
		}
	}
	for _, a := range group {
		for _, e := range a.vector[:min(len(a.vector), perMember)] {
			totals[e.term] = 0
		}
	}
	s.weights = products
	terms := make([]string, 0, maxShown)
	best := s.heaviest(s.sum(products), maxShown)
	for _, e := range best {
		if e.value >= minShareOfBest*best[0].value {
			if text := s.spelling(e.term, group); !slices.Contains(terms, text) {
				terms = append(terms, text)
			}
		}
	}
	return terms
}

// spelling returns a word as a hashtag if at least two members, and a quarter of those who use it, write it so.
func (s *Stream) spelling(word termID, group []*author) string {
	const sampled = 200
	text := s.vocabulary.terms[word].text
	tag, known := s.vocabulary.ids["#"+text]
	if !known {
		return text
	}
	used, tagged := 0, 0
	for i := 0; i < len(group); i += 1 + len(group)/sampled {
		for _, e := range group[i].profile.counts {
			switch e.term {
			case word:
				used++
			case tag:
				tagged++
			}
		}
	}
	if tagged < 2 || 4*tagged < used {
		return text
	}
	return "#" + text
}
