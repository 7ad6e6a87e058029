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
	// A crowd is growing fast if it is growthSinceAlert times as large as when it was last reported, and
	// growthInAnHour times as large as about an hour ago.
	growthSinceAlert, growthInAnHour = 4, 1.5
	// storyPause is the least time between two alerts about one story.
	storyPause = 15 * time.Minute
	// storyTerms is the most terms of an alert.
	storyTerms = 5
)

// A Story is a crowd that has been reported. It outlasts the crowd's id, which a preview may lack and
// a split or a merge may change.
type Story struct {
	Crowd int64 `json:"crowd"`
	// Terms and ReportedAt are those of the last alert, and Least is the smallest size since then.
	Terms      []string  `json:"terms"`
	ReportedAt time.Time `json:"reported_at"`
	Least      int       `json:"least"`
	SeenAt     time.Time `json:"seen_at"`
	// Sizes are those at the first look in the hour of SeenAt, and in the hour before.
	Sizes [2]int `json:"sizes"`
}

// Crowds looks at a snapshot or a preview. It returns the alerts, and the stories whose last alert
// came before their crowd had the id that it now has.
func (m *Memory) Crowds(s crowd.Snapshot, minSize int) (alerts []Alert, named []Story) {
	m.Stories = slices.DeleteFunc(m.Stories, func(story *Story) bool { return s.At.Sub(story.SeenAt) > day })
	minSize = max(minSize, int(minCrowdShare*float64(s.Active)))
	followed := map[*Story]bool{}
	for _, c := range s.Crowds {
		size, terms := len(c.Members), termsOf(c)
		if size < minSize {
			break
		}
		story := m.storyOf(c.ID, terms)
		if len(terms) == 0 || followed[story] { // a story follows the largest of its crowds
			continue
		}
		kind := GrowingCrowd
		if story == nil {
			kind, story = NewCrowd, &Story{Crowd: c.ID, SeenAt: s.At, Sizes: [2]int{size, size}}
			m.Stories = append(m.Stories, story)
		}
		followed[story] = true
		if story.Crowd == 0 && c.ID != 0 {
			named = append(named, Story{Crowd: c.ID, Terms: story.Terms, ReportedAt: story.ReportedAt})
		}
		baseline := story.follow(c, s.At)
		if kind == NewCrowd {
			baseline = 0
		} else if size < growthSinceAlert*story.Least || float64(size) < growthInAnHour*float64(baseline) || s.At.Sub(story.ReportedAt) < storyPause {
			continue
		}
		story.Terms, story.ReportedAt, story.Least = terms, s.At, size
		alerts = append(alerts, Alert{s.At, kind, terms, size, baseline, s.Active, c.ID, examplesOf(c)})
	}
	for _, story := range m.Stories {
		if !followed[story] {
			story.fade(s.At, minSize)
		}
	}
	return alerts, named
}

// fade notes that a story has no crowd of the least size, so that its return can count as growth.
func (story *Story) fade(at time.Time, minSize int) {
	story.Least = min(story.Least, minSize)
	if at.Sub(story.SeenAt) > time.Hour {
		story.Sizes = [2]int{}
	}
}

// follow notes a story's crowd at some time, and returns its size at the start of the hour before.
func (story *Story) follow(c crowd.Crowd, at time.Time) (earlier int) {
	size := len(c.Members)
	if at.Truncate(time.Hour).After(story.SeenAt) {
		story.Sizes = [2]int{size, story.Sizes[0]}
	}
	story.Crowd, story.SeenAt, story.Least = c.ID, at, min(story.Least, size)
	return story.Sizes[1]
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
	for _, member := range c.Members {
		if member.MessageID != "" && len(examples) < maxExamples {
			examples = append(examples, Example{AuthorOf(member.Author), member.MessageID})
		}
	}
	return examples
}
