package rrwd

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/store"
)

type (
	// A Crowd is two or more authors who are talking about the same thing.
	Crowd = crowd.Crowd
	// A CrowdMember is an author in a crowd.
	CrowdMember = crowd.Member
	// A CrowdSnapshot is the crowds at one time.
	CrowdSnapshot = store.CrowdSnapshot
	// A CrowdLife is all that the snapshots say of one crowd.
	CrowdLife = store.CrowdLife
	// A CrowdStage is a crowd at one snapshot.
	CrowdStage = store.CrowdStage
	// A CrowdEvent is the beginning or the end of a crowd.
	CrowdEvent = store.CrowdEvent
	// CrowdStats are the distributions of size and lifespan.
	CrowdStats = store.CrowdStats
	// A CrowdBand is one bar of a distribution.
	CrowdBand = store.CrowdBand
	// CrowdCounts say what an update did for crowd discovery.
	CrowdCounts = engine.CrowdCounts
	// CrowdSettings are the part of the [Settings] that is about crowds.
	CrowdSettings = store.CrowdSettings
	// A CrowdMethod is [NearestCrowds], [CDACrowds] or [ExactCrowds].
	CrowdMethod = crowd.Method
)

// The values of the setting crowd_method.
const (
	NearestCrowds = crowd.Nearest
	CDACrowds     = crowd.CDA
	ExactCrowds   = crowd.Exact
)

// ErrUnknownCrowd means that no snapshot that is kept has a crowd with the id.
var ErrUnknownCrowd = store.ErrUnknownCrowd

// A CrowdFilter picks crowds. The zero value picks all of the present.
type CrowdFilter struct {
	// At picks the last snapshot up to that time, instead of the preview of the present.
	At time.Time
	// About is a word that is among a crowd's terms, as it is or as a hashtag. Of several, any will do.
	About string
	// Author is one of a crowd's members.
	Author string
}

// terms checks the filter, and returns the spellings of About.
func (f CrowdFilter) terms() (terms []string, err error) {
	for _, term := range (crowd.Tokeniser{}).Terms(f.About) {
		word := strings.TrimPrefix(term, "#")
		terms = append(terms, word, "#"+word)
	}
	if f.About != "" && terms == nil {
		return nil, fmt.Errorf("%w: %q has no word of two or more characters", ErrInvalid, f.About)
	}
	if f.Author != "" {
		err = validateKey("author", f.Author)
	}
	return terms, err
}

// Crowds returns the crowds of one time, the largest first and each one's members by name.
func (s *Session) Crowds(ctx context.Context, filter CrowdFilter) (CrowdSnapshot, error) {
	terms, err := filter.terms()
	if err != nil {
		return CrowdSnapshot{}, err
	}
	snapshot, err := s.store.Crowds(ctx, filter.At)
	snapshot.Crowds = slices.DeleteFunc(snapshot.Crowds, func(c Crowd) bool {
		return terms != nil && !slices.ContainsFunc(c.Terms, func(term string) bool { return slices.Contains(terms, term) }) ||
			filter.Author != "" && !slices.ContainsFunc(c.Members, func(m CrowdMember) bool { return m.Author == filter.Author })
	})
	return snapshot, err
}

// LastCrowdAt returns the time of the last snapshot in which a filter, whatever its At, finds a
// crowd; or else the zero time. It may read all snapshots.
func (s *Session) LastCrowdAt(ctx context.Context, filter CrowdFilter) (time.Time, error) {
	terms, err := filter.terms()
	if err != nil {
		return time.Time{}, err
	}
	return s.store.LastCrowdWith(ctx, terms, filter.Author)
}

// CrowdLife returns the snapshots and events of one crowd, or [ErrUnknownCrowd].
func (s *Session) CrowdLife(ctx context.Context, id int64) (CrowdLife, error) {
	return s.store.CrowdLife(ctx, id)
}

// CrowdStats returns the distributions of size and lifespan over all crowds that are kept.
func (s *Session) CrowdStats(ctx context.Context) (CrowdStats, error) { return s.store.CrowdStats(ctx) }

// FindCrowds yields the snapshots that a new schema on the events clock would store for some
// messages, without a database. It ends after an error.
func FindCrowds(messages iter.Seq2[Message, error], settings Settings) iter.Seq2[CrowdSnapshot, error] {
	return func(yield func(CrowdSnapshot, error) bool) {
		stopped := errors.New("stopped")
		err := findCrowds(messages, settings, func(s crowd.Snapshot) error {
			if !yield(CrowdSnapshot{At: s.At, Active: s.Active, Crowds: s.Crowds}, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(CrowdSnapshot{}, err)
		}
	}
}

func findCrowds(messages iter.Seq2[Message, error], settings Settings, take func(crowd.Snapshot) error) error {
	if err := settings.Validate(); err != nil {
		return err
	}
	stream, tokeniser := crowd.New(settings.CrowdConfig(runtime.GOMAXPROCS(0))), settings.Tokeniser()
	for m, err := range validated(messages, Message.Validate, Message.stored) {
		if err != nil {
			return err
		}
		if m.At.IsZero() {
			m.At = stream.Now()
		}
		if err := stream.Advance(m.At, take); err != nil {
			return err
		}
		stream.Add(crowd.Message{Author: m.Author, ID: m.ID, At: m.At, Terms: tokeniser.Terms(m.Text)})
	}
	return nil
}
