package crowd

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/lineage"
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
	ID       int64     // 0 in a preview, until a snapshot names it
	Terms    []string  // which set it apart, the most telling first
	Members  []Member  // by the time of their latest message
	Texts    int       // how many different things those messages say
	Examples []Example // the best first
}

// A Member is an author in a crowd.
type Member struct {
	Author    string
	MessageID string // of the author's latest message, if it had one
}

func (s *Stream) snapshot(ctx context.Context) (Snapshot, error) {
	snapshot, last, err := s.findCrowds(ctx)
	if err != nil {
		return snapshot, err
	}
	snapshot.Events = append(snapshot.Events, s.endEmptied()...)
	s.lastCrowd, s.lastCrowds, s.crowdOf = last, nil, make(map[string]int64, len(s.crowdOf))
	for _, c := range snapshot.Crowds {
		s.lastCrowds = append(s.lastCrowds, c.ID)
		for _, m := range c.Members {
			s.crowdOf[m.Author] = c.ID
		}
	}
	return snapshot, nil
}

// endEmptied ends the crowds that removals left without members. Package lineage knows a crowd only
// through its members, so it reports no end for these.
func (s *Stream) endEmptied() (events []lineage.Event) {
	peopled := make(map[int64]bool, len(s.lastCrowds))
	for _, id := range s.crowdOf {
		peopled[id] = true
	}
	for _, id := range s.lastCrowds {
		if !peopled[id] {
			events = append(events, lineage.Event{Kind: lineage.Ended, Group: id})
		}
	}
	return events
}

// Preview returns the crowds as a snapshot would find them now, without events, and with the id 0
// for those that no snapshot has named.
func (s *Stream) Preview(ctx context.Context) (Snapshot, error) {
	preview, _, err := s.findCrowds(ctx)
	for i, c := range preview.Crowds {
		if c.ID > s.lastCrowd {
			preview.Crowds[i].ID = 0
		}
	}
	preview.Events = nil
	return preview, err
}

func (s *Stream) findCrowds(ctx context.Context) (_ Snapshot, lastCrowd int64, _ error) {
	p := s.population()
	groups, err := p.group(ctx)
	if err != nil {
		return Snapshot{}, 0, err
	}
	groupOf := make([]int32, len(p.authors))
	for i, voice := range p.voiceOf {
		groupOf[i] = groups.Root(voice)
	}
	var crowds []Crowd
	var keys [][]string
	for root, authors := range leiden.Groups(groupOf, len(p.voices)) {
		if len(authors) < 2 || len(p.voices[root].vector) == 0 {
			continue
		}
		names := make([]string, len(authors))
		for i, a := range authors {
			names[i] = p.authors[a].key
		}
		crowds, keys = append(crowds, p.describe(authors)), append(keys, names)
	}
	match := lineage.Match(s.crowdOf, keys, s.lastCrowd)
	for i, id := range match.IDs {
		crowds[i].ID = id
	}
	slices.SortFunc(crowds, func(a, b Crowd) int {
		return cmp.Or(cmp.Compare(len(b.Members), len(a.Members)), cmp.Compare(a.ID, b.ID))
	})
	return Snapshot{s.Now(), len(p.authors), crowds, match.Events}, match.Last, nil
}
