package rrwd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// A CrowdSummary is a row of the crowds view.
type CrowdSummary struct {
	ID        int64     `json:"crowd"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	Size      int       `json:"size"` // when last seen, like Terms
	PeakSize  int       `json:"peak_size"`
	Terms     []string  `json:"terms"`
}

// CrowdsAfter returns the first n crowds, living or ended, whose ids are greater than id.
func (s *Session) CrowdsAfter(ctx context.Context, id int64, n int) ([]CrowdSummary, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	return allRows[CrowdSummary](ctx, s, queries.CrowdsAfter, id, n)
}

// A CrowdEvent is the beginning or the end of a crowd.
type CrowdEvent struct {
	At    time.Time `json:"at"`
	Crowd int64     `json:"crowd"`
	Event string    `json:"event"`          // born, split, merged or ended
	Other int64     `json:"other,omitzero"` // that it split from or merged into
}

// CrowdEventsAfter returns the first n events that follow after, by time and then crowd. The zero event
// comes before all.
func (s *Session) CrowdEventsAfter(ctx context.Context, after CrowdEvent, n int) ([]CrowdEvent, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	return allRows[CrowdEvent](ctx, s, queries.CrowdEventsAfter, after.At, after.Crowd, n)
}

// A CrowdLife is a row of the crowds view, and all that the snapshots say of that crowd.
type CrowdLife struct {
	CrowdSummary
	Stages   []CrowdStage   `json:"snapshots"`
	Events   []CrowdEvent   `json:"events"`   // its own, and those that name it as the other
	Messages []CrowdMessage `json:"messages"` // that represent it
}

// A CrowdStage is a crowd at one snapshot.
type CrowdStage struct {
	At      time.Time     `json:"at"`
	Terms   []string      `json:"terms"`
	Members []CrowdMember `json:"members"` // nil in an outline
	Size    int           `json:"size"`
}

// ErrUnknownCrowd means that no snapshot that is kept has a crowd with the id.
var ErrUnknownCrowd = errors.New("unknown crowd")

// CrowdLife returns the snapshots and events of one crowd, or [ErrUnknownCrowd].
func (s *Session) CrowdLife(ctx context.Context, id int64) (CrowdLife, error) {
	return s.crowdLife(ctx, id, true)
}

// CrowdOutline is [Session.CrowdLife] without the members.
func (s *Session) CrowdOutline(ctx context.Context, id int64) (CrowdLife, error) {
	return s.crowdLife(ctx, id, false)
}

func (s *Session) crowdLife(ctx context.Context, id int64, withMembers bool) (CrowdLife, error) {
	life, err := oneRow[CrowdLife](ctx, s, queries.CrowdLife, id, withMembers)
	if errors.Is(err, pgx.ErrNoRows) {
		return life, fmt.Errorf("%w %d", ErrUnknownCrowd, id)
	}
	return life, err
}

// A CrowdTimeline is the sizes of the largest crowds over some time.
type CrowdTimeline struct {
	Snapshots []time.Time  `json:"snapshots"`
	Crowds    []CrowdTrack `json:"crowds"`          // by the sum of their sizes, descending
	Total     int          `json:"total"`           // of crowds in that time
	First     *time.Time   `json:"first,omitempty"` // of all snapshots, like Last; nil if there are none
	Last      *time.Time   `json:"last,omitempty"`
}

// A CrowdTrack is one crowd of a [CrowdTimeline].
type CrowdTrack struct {
	ID    int64    `json:"crowd"`
	Terms []string `json:"terms"` // when it was largest
	Sizes []int    `json:"sizes"` // at each of the snapshots; 0 where it was not seen
}

// CrowdTimeline returns the n largest crowds of a period. That ends at the last snapshot up to
// until, or at the last of all if until is zero.
func (s *Session) CrowdTimeline(ctx context.Context, until time.Time, period time.Duration, n int) (CrowdTimeline, error) {
	if period <= 0 || n < 0 {
		return CrowdTimeline{}, fault.Invalid("the period must be positive, and n not negative")
	}
	return oneRow[CrowdTimeline](ctx, s, queries.CrowdTimeline, zeronull.Timestamptz(until), period, n)
}

// CrowdStats are the distributions of all crowds that are kept. A lifespan runs from the first
// snapshot of a crowd to its last.
type CrowdStats struct {
	BySize     []CrowdBand `json:"by_peak_size"`
	ByLifespan []CrowdBand `json:"by_lifespan_hours"`
}

// A CrowdBand counts the crowds with a value of at least From and under To.
type CrowdBand struct {
	From         int64         `json:"from"`
	To           int64         `json:"to"`
	Crowds       int64         `json:"crowds"`
	MeanLifespan time.Duration `json:"mean_lifespan_ns"`
}

// CrowdStats returns the distributions of size and lifespan over all crowds that are kept.
func (s *Session) CrowdStats(ctx context.Context) (CrowdStats, error) {
	stats := CrowdStats{[]CrowdBand{}, []CrowdBand{}}
	var bySize bool
	var band CrowdBand
	err := store.ForEach(ctx, s.db, queries.CrowdStats, nil, []any{&bySize, &band.From, &band.Crowds, (*int64)(&band.MeanLifespan)}, func() error {
		band.To = max(2*band.From, 1)
		if bySize {
			stats.BySize = append(stats.BySize, band)
		} else {
			stats.ByLifespan = append(stats.ByLifespan, band)
		}
		return nil
	})
	return stats, err
}

// A CrowdMoment is a snapshot or the preview, and the snapshots on either side of it. A time is nil if there is none.
type CrowdMoment struct {
	At      *time.Time `json:"at,omitempty"`
	Active  int        `json:"active"`           // authors, in a crowd or not
	Waiting int64      `json:"waiting,omitzero"` // messages that the next preview will add
	Earlier *time.Time `json:"earlier,omitempty"`
	Later   *time.Time `json:"later,omitempty"`
}

// CrowdMomentAt describes the last snapshot up to a time, or with the zero time the preview.
func (s *Session) CrowdMomentAt(ctx context.Context, at time.Time) (CrowdMoment, error) {
	return oneRow[CrowdMoment](ctx, s, queries.CrowdMoment, zeronull.Timestamptz(at))
}

// A CrowdChoice picks among the crowds of one time. The zero value picks all of the present.
type CrowdChoice struct {
	// At picks the last snapshot up to that time, instead of the preview of the present.
	At time.Time
	// ID picks one crowd.
	ID int64
	// Author picks that author's crowd, which need not have an id yet.
	Author string
}

func (c CrowdChoice) validate() error {
	if c.Author == "" {
		return nil
	}
	return validateKey("author", c.Author)
}

// A CrowdOrder says which crowds come first.
type CrowdOrder string

// The orders of crowds. Within each, larger crowds come first.
const (
	LargestFirst CrowdOrder = "size"
	GrowingFirst CrowdOrder = "growth"
	NewestFirst  CrowdOrder = "newest"
)

// A CrowdCard is a [Crowd] without the whole list of its members.
type CrowdCard struct {
	ID        int64          `json:"crowd,omitzero"` // 0 until a snapshot names it
	Size      int            `json:"size"`
	Growth    int            `json:"growth"`               // since the last snapshot that is an hour or more older
	FirstSeen *time.Time     `json:"first_seen,omitempty"` // nil until a snapshot names it
	Terms     []string       `json:"terms"`
	Texts     int            `json:"texts,omitzero"`
	Authors   []string       `json:"authors"` // the first five by name
	Messages  []CrowdMessage `json:"messages"`
}

// CrowdCards returns some of the chosen crowds. The database counts the members of that one time, and sends only the window.
func (s *Session) CrowdCards(ctx context.Context, choice CrowdChoice, order CrowdOrder, window Window) (List[CrowdCard], error) {
	if !slices.Contains([]CrowdOrder{LargestFirst, GrowingFirst, NewestFirst}, order) {
		return List[CrowdCard]{}, fault.Invalid("the order must be size, growth or newest, not %q", order)
	} else if err := choice.validate(); err != nil {
		return List[CrowdCard]{}, err
	}
	columns := func(c *CrowdCard) []any {
		return []any{&c.ID, &c.Size, &c.Growth, &c.FirstSeen, &c.Terms, &c.Texts, &c.Authors, &c.Messages}
	}
	return listRows(ctx, s, columns, queries.CrowdCards, window, zeronull.Timestamptz(choice.At), string(order), choice.ID, choice.Author)
}

// CrowdAuthors returns some members of one crowd at one time, by name.
func (s *Session) CrowdAuthors(ctx context.Context, choice CrowdChoice, window Window) (List[string], error) {
	if choice.ID == 0 && choice.Author == "" {
		return List[string]{}, fault.Invalid("name a crowd or an author")
	} else if err := choice.validate(); err != nil {
		return List[string]{}, err
	}
	return listRows(ctx, s, oneColumn, queries.CrowdAuthorsAt, window, zeronull.Timestamptz(choice.At), choice.ID, choice.Author)
}

// CrowdAuthorsEver returns some of those who have been in a crowd at any time, by name.
func (s *Session) CrowdAuthorsEver(ctx context.Context, id int64, window Window) (List[string], error) {
	return listRows(ctx, s, oneColumn, queries.CrowdAuthorsEver, window, id)
}

// A CrowdMatch is a crowd that a search has found.
type CrowdMatch struct {
	ID       int64     `json:"crowd,omitzero"`   // 0 until a snapshot names it
	Author   string    `json:"author,omitempty"` // only then: a member, by whom a [CrowdChoice] picks it
	Terms    []string  `json:"terms"`            // at Last
	PeakSize int       `json:"peak_size"`
	First    time.Time `json:"first"` // when it first matched
	Last     time.Time `json:"last"`
}

func (m *CrowdMatch) columns() []any {
	return []any{&m.ID, &m.Author, &m.Terms, &m.PeakSize, &m.First, &m.Last}
}

// CrowdsAbout returns some of the crowds, past or present, in which each of the words has begun a
// term, the latest first. It reads the terms of all snapshots.
func (s *Session) CrowdsAbout(ctx context.Context, words string, window Window) (List[CrowdMatch], error) {
	if err := validateKey("the text to search for", words); err != nil {
		return List[CrowdMatch]{}, err
	}
	plain := strings.NewReplacer("#", "", "@", "", `\`, `\\`, "_", `\_`, "%", `\%`)
	patterns := mapSlice((crowd.Tokeniser{}).Terms(words), func(term string) string { return "% " + plain.Replace(term) + "%" })
	if len(patterns) == 0 {
		return List[CrowdMatch]{Items: []CrowdMatch{}}, nil
	}
	return listRows(ctx, s, (*CrowdMatch).columns, queries.CrowdsAbout, window, patterns)
}

// CrowdsOfAuthor returns some of the crowds that an author is or was in, the latest first.
func (s *Session) CrowdsOfAuthor(ctx context.Context, author string, window Window) (List[CrowdMatch], error) {
	if err := validateKey("author", author); err != nil {
		return List[CrowdMatch]{}, err
	}
	return listRows(ctx, s, (*CrowdMatch).columns, queries.CrowdsOfAuthor, window, author)
}

// SearchAuthors returns some of the authors who are or were in a crowd, and whose names hold a text
// in any case. The exact name comes first. It reads all memberships.
func (s *Session) SearchAuthors(ctx context.Context, text string, window Window) (List[string], error) {
	if err := validateKey("the text to search for", text); err != nil {
		return List[string]{}, err
	}
	return listRows(ctx, s, oneColumn, queries.SearchAuthors, window, text)
}
