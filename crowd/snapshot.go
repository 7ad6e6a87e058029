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

// record names the crowds of a snapshot, and remembers them for the next.
func (s *Stream) record(snapshot Snapshot) Snapshot {
	match := s.name(snapshot.Crowds)
	snapshot.Events = slices.Concat(match.Events, s.endEmptied())
	s.lastCrowd, s.lastCrowds, s.crowdOf = match.Last, nil, make(map[string]int64, len(s.crowdOf))
	for _, c := range snapshot.Crowds {
		s.lastCrowds = append(s.lastCrowds, c.ID)
		for _, m := range c.Members {
			s.crowdOf[m.Author] = c.ID
		}
	}
	return snapshot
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
	preview, err := s.present().crowds(ctx)
	s.name(preview.Crowds)
	for i, c := range preview.Crowds {
		if c.ID > s.lastCrowd {
			preview.Crowds[i].ID = 0
		}
	}
	return preview, err
}

// name gives crowds the ids that follow from the last snapshot, and sorts them.
func (s *Stream) name(crowds []Crowd) lineage.Result {
	keys := make([][]string, len(crowds))
	for i, c := range crowds {
		keys[i] = make([]string, len(c.Members))
		for j, m := range c.Members {
			keys[i][j] = m.Author
		}
	}
	match := lineage.Match(s.crowdOf, keys, s.lastCrowd)
	for i, id := range match.IDs {
		crowds[i].ID = id
	}
	slices.SortFunc(crowds, func(a, b Crowd) int {
		return cmp.Or(cmp.Compare(len(b.Members), len(a.Members)), cmp.Compare(a.ID, b.ID))
	})
	return match
}

// crowds returns the population's snapshot, without ids and events.
func (p *population) crowds(ctx context.Context) (Snapshot, error) {
	groups, err := p.group(ctx)
	if err != nil {
		return Snapshot{}, err
	}
	groupOf := make([]int32, len(p.authors))
	for i, voice := range p.voiceOf {
		groupOf[i] = groups.Root(voice)
	}
	snapshot := Snapshot{At: timeOf(p.at), Active: len(p.authors)}
	for root, authors := range leiden.Groups(groupOf, len(p.voices)) {
		if len(authors) >= 2 && len(p.voices[root].vector) > 0 {
			snapshot.Crowds = append(snapshot.Crowds, p.describe(authors))
		}
	}
	return snapshot, nil
}
