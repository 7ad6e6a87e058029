package alert

import (
	"slices"
	"strings"
	"time"

	"github.com/rrwd/rrwd/crowd"
)

const (
	// minCrowdShare is the least share of the active authors, since a large stream always has small new crowds.
	minCrowdShare = 0.0025
	// A story is reported again no sooner than storyPause, and before storyRest only if it is growthSinceAlert
	// times as large.
	storyPause, storyRest, growthSinceAlert = 15 * time.Minute, 12 * time.Hour, 5
	// storyTerms is the most terms of an alert.
	storyTerms = 5
)

// A Story is a crowd that has been reported. It outlasts the crowd's id, which a preview may lack and
// a split or a merge may change.
type Story struct {
	Crowd  int64     `json:"crowd"`
	SeenAt time.Time `json:"seen_at"`
	// Terms, ReportedAt and Size are those of the last alert.
	Terms      []string  `json:"terms"`
	ReportedAt time.Time `json:"reported_at"`
	Size       int       `json:"size"`
	// Newcomers counts those since that alert, in the hour of SeenAt and in the hour before.
	Newcomers [2]int `json:"newcomers"`
}

// Posted notes that an author has said something new, which no story covers yet.
func (m *Memory) Posted(author Author) { delete(m.Covered, author) }

// Crowds looks at a snapshot or a preview. It returns the alerts, and the stories whose last alert
// came before their crowd had the id that it now has.
//
// Crowds split and merge while nobody says anything new. So the rules count newcomers: members who have not
// been in the crowd of any story since their last message.
func (m *Memory) Crowds(s crowd.Snapshot, minSize int) (alerts []Alert, named []Story) {
	m.Stories = slices.DeleteFunc(m.Stories, func(story *Story) bool { return s.At.Sub(story.SeenAt) > day })
	minSize = max(minSize, int(minCrowdShare*float64(s.Active)))
	m.forgetSilent(s)
	followed := map[*Story]bool{}
	for _, c := range s.Crowds {
		size := len(c.Members)
		if size < minSize {
			break
		}
		terms, newcomers, kind := termsOf(c), m.newcomersOf(c), GrowingCrowd
		story := m.storyOf(c.ID, terms)
		if len(terms) == 0 || story == nil && len(newcomers) < max(minSize, size/2) {
			continue
		}
		for _, author := range newcomers {
			m.Covered[author] = true
		}
		if story == nil {
			kind, story = NewCrowd, &Story{}
			m.Stories = append(m.Stories, story)
		}
		if followed[story] { // a story follows the largest of its crowds
			continue
		}
		if kind != NewCrowd && story.Crowd == 0 && c.ID != 0 {
			named = append(named, Story{Crowd: c.ID, Terms: story.Terms, ReportedAt: story.ReportedAt})
		}
		followed[story], story.Crowd = true, c.ID
		story.count(len(newcomers), s.At)
		recent := story.Newcomers[0] + story.Newcomers[1]
		if kind == NewCrowd || story.isGrowing(size, recent, minSize) {
			*story = Story{Crowd: c.ID, SeenAt: s.At, Terms: terms, ReportedAt: s.At, Size: size}
			alerts = append(alerts, Alert{s.At, kind, terms, size, max(size-recent, 0), s.Active, c.ID, examplesOf(c)})
		}
	}
	return alerts, named
}

// forgetSilent keeps only the members of crowds among the covered authors, once most of those have fallen silent.
func (m *Memory) forgetSilent(s crowd.Snapshot) {
	if m.Covered != nil && len(m.Covered) <= 2*s.Active {
		return
	}
	kept := map[Author]bool{}
	for _, c := range s.Crowds {
		for _, member := range c.Members {
			if author := AuthorOf(member.Author); m.Covered[author] {
				kept[author] = true
			}
		}
	}
	m.Covered = kept
}

func (m *Memory) newcomersOf(c crowd.Crowd) (newcomers []Author) {
	for _, member := range c.Members {
		if author := AuthorOf(member.Author); !m.Covered[author] {
			newcomers = append(newcomers, author)
		}
	}
	return newcomers
}

// count adds the newcomers that a story's crowd has at some time.
func (story *Story) count(newcomers int, at time.Time) {
	switch hours := at.Truncate(time.Hour).Sub(story.SeenAt.Truncate(time.Hour)); {
	case hours == time.Hour:
		story.Newcomers = [2]int{0, story.Newcomers[0]}
	case hours > time.Hour:
		story.Newcomers = [2]int{}
	}
	story.Newcomers[0] += newcomers
	story.SeenAt = at
}

// isGrowing reports whether a third of a story's crowd are recent newcomers, who are many, and the last alert is out of date.
func (story *Story) isGrowing(size, recent, minSize int) bool {
	age := story.SeenAt.Sub(story.ReportedAt)
	// Newcomers outnumber the members if some have posted again, but also if they came to a larger crowd that has
	// since split. Then only the size can tell.
	outdated := size >= growthSinceAlert*story.Size || age >= storyRest && recent <= size
	return recent >= max(size/3, 3*minSize) && age >= storyPause && outdated
}

// storyOf returns the story that a crowd continues, or nil.
func (m *Memory) storyOf(id int64, terms []string) (best *Story) {
	mostShared := 1
	for _, story := range m.Stories {
		if id != 0 && id == story.Crowd {
			return story
		}
		shared := 0
		for _, term := range terms {
			if hasWord(story.Terms, term) {
				shared++
			}
		}
		if len(terms) > 0 && hasWord(story.Terms[:1], terms[0]) {
			shared++
		}
		if shared > mostShared {
			best, mostShared = story, shared
		}
	}
	return best
}

// hasWord reports whether some terms hold a word, as it is or as a hashtag.
func hasWord(terms []string, word string) bool {
	word = strings.TrimPrefix(word, "#")
	return slices.ContainsFunc(terms, func(term string) bool { return strings.TrimPrefix(term, "#") == word })
}

// termsOf returns a crowd's most telling terms, each word once. It leaves out mentions, which are names.
func termsOf(c crowd.Crowd) (terms []string) {
	for _, term := range c.Terms {
		if len(terms) < storyTerms && !strings.HasPrefix(term, "@") && !hasWord(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

func examplesOf(c crowd.Crowd) (examples []Example) {
	for _, best := range c.Examples {
		if best.MessageID != "" && len(examples) < maxExamples {
			examples = append(examples, Example{AuthorOf(best.Author), best.MessageID})
		}
	}
	return examples
}
