// Package alert holds the rules that decide what a person should be told: that a crowd is new or
// growing fast, that a tag is rising, or that two tags have come together. It is pure computation.
package alert

import (
	"hash/fnv"
	"slices"
	"time"
)

// A Kind is what an alert reports.
type Kind string

// The kinds of alert.
const (
	NewCrowd     Kind = "new_crowd"
	GrowingCrowd Kind = "growing_crowd"
	RisingTag    Kind = "rising_tag"
	NewTie       Kind = "new_tie"
)

const (
	day = 24 * time.Hour
	// maxExamples is the most messages that an alert names.
	maxExamples = 5
)

// An Alert is one piece of news. The root package's type of that name describes the fields.
type Alert struct {
	At                    time.Time
	Kind                  Kind
	Terms                 []string
	Size, Baseline, Total int
	Crowd                 int64
	Examples              []Example
}

// An Example is a message that a reader can look up.
type Example struct {
	Author    Author
	MessageID string
}

// An Author is a hash of an author's name, which is enough to count authors and to erase one.
type Author = int64

// AuthorOf returns the hash of a name.
func AuthorOf(name string) Author {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // a hash does not fail
	return Author(hash.Sum64())
}

// A Memory is what has been reported lately. The rules read and change it, so that they do not repeat themselves.
type Memory struct {
	Stories []*Story    `json:"stories,omitempty"`
	Tags    []TagReport `json:"tags,omitempty"`
	// Covered are the authors who have been in the crowd of a story since their last message. It grows
	// with the stream, so it is stored apart.
	Covered map[Author]bool `json:"-"`
}

// Forget takes some terms out of the memory. What is left without any may be reported again.
func (m *Memory) Forget(terms []string) {
	gone := make(map[string]bool, len(terms))
	for _, term := range terms {
		gone[term] = true
	}
	isGone := func(term string) bool { return gone[term] }
	m.Stories = slices.DeleteFunc(m.Stories, func(story *Story) bool {
		story.Terms = slices.DeleteFunc(story.Terms, isGone)
		return len(story.Terms) == 0
	})
	m.Tags = slices.DeleteFunc(m.Tags, func(report TagReport) bool { return slices.ContainsFunc(report.Terms, isGone) })
	for i, report := range m.Tags {
		m.Tags[i].Along = slices.DeleteFunc(report.Along, isGone)
	}
}
