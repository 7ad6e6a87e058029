package rrwd

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/replay"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
)

// A Crowd is two or more authors who are talking about the same thing.
type Crowd struct {
	ID      int64         `json:"crowd,omitzero"` // 0 in a preview, until a snapshot names it
	Terms   []string      `json:"terms"`          // which set it apart, the most telling first
	Members []CrowdMember `json:"members"`
	// Texts counts the different things that the members' latest messages say. It is 1 for bots with one line.
	Texts int `json:"texts,omitzero"`
	// Messages represent the crowd, the best first. Those of a past snapshot are from the preview if the
	// crowd is in it, and otherwise from when it was largest.
	Messages []CrowdMessage `json:"messages"`
	// Growth is set only under [CrowdFilter.ByGrowth]. It is the crowd's size, less its size in the last snapshot
	// that is an hour or more older.
	Growth int `json:"growth,omitzero"`
}

// A CrowdMember is an author in a crowd.
type CrowdMember struct {
	Author    string `json:"author"`
	MessageID string `json:"message_id,omitempty"` // of the author's latest message, if it had one
}

// A CrowdMessage is a row of the view crowd_messages.
type CrowdMessage struct {
	Author    string    `json:"author"`
	MessageID string    `json:"message_id,omitempty"`
	At        time.Time `json:"at"`
	Text      string    `json:"text,omitempty"` // needs [Settings.KeepTexts]
}

// A CrowdSnapshot is the crowds at one time.
type CrowdSnapshot struct {
	At      time.Time `json:"at,omitzero"` // zero if there is no such snapshot
	Preview bool      `json:"preview"`
	Active  int       `json:"active"`           // authors, in a crowd or not
	Waiting int64     `json:"waiting,omitzero"` // messages that the next preview will add
	Crowds  []Crowd   `json:"crowds"`           // the largest first
}

// A CrowdFilter picks crowds. The zero value picks all of the present.
type CrowdFilter struct {
	// At picks the last snapshot up to that time, instead of the preview of the present.
	At time.Time
	// About is a word that is among a crowd's terms, as it is or as a hashtag. Of several, any will do.
	About string
	// Author is one of a crowd's members.
	Author string
	// ByGrowth puts the crowds that have gained most members first, instead of the largest.
	ByGrowth bool
}

// terms checks the filter, and returns the spellings of About.
func (f CrowdFilter) terms() (terms []string, err error) {
	for _, term := range (crowd.Tokeniser{}).Terms(f.About) {
		word := strings.TrimPrefix(term, "#")
		terms = append(terms, word, "#"+word)
	}
	if f.About != "" && terms == nil {
		return nil, fault.Invalid("%q has no word of two or more characters", f.About)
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
	snapshot, err := s.allCrowds(ctx, filter.At)
	snapshot.Crowds = slices.DeleteFunc(snapshot.Crowds, func(c Crowd) bool {
		return terms != nil && !slices.ContainsFunc(c.Terms, func(term string) bool { return slices.Contains(terms, term) }) ||
			filter.Author != "" && !slices.ContainsFunc(c.Members, func(m CrowdMember) bool { return m.Author == filter.Author })
	})
	if err == nil && filter.ByGrowth {
		err = s.sortByGrowth(ctx, snapshot)
	}
	return snapshot, err
}

func (s *Session) sortByGrowth(ctx context.Context, snapshot CrowdSnapshot) error {
	var id int64
	var size int
	earlier := map[int64]int{}
	err := store.ForEach(ctx, s.db, queries.CrowdSizesAt, []any{snapshot.At.Add(-time.Hour)}, []any{&id, &size}, func() error {
		earlier[id] = size
		return nil
	})
	for i, c := range snapshot.Crowds {
		snapshot.Crowds[i].Growth = len(c.Members) - earlier[c.ID]
	}
	slices.SortStableFunc(snapshot.Crowds, func(a, b Crowd) int { return cmp.Compare(b.Growth, a.Growth) })
	return err
}

// allCrowds reads the last snapshot up to a time, or with the zero time the preview.
func (s *Session) allCrowds(ctx context.Context, at time.Time) (CrowdSnapshot, error) {
	snapshot := CrowdSnapshot{Preview: at.IsZero(), Crowds: []Crowd{}}
	query, args := queries.CrowdsAt, []any{at}
	if snapshot.Preview {
		query, args = queries.CurrentCrowds, nil
	}
	var id zeronull.Int8
	var terms, authors, messageIDs []string
	var texts zeronull.Int4
	var messages []CrowdMessage
	into := []any{&snapshot.At, &snapshot.Active, &snapshot.Waiting, &id, &terms, &authors, &messageIDs, &texts, &messages}
	err := store.ForEach(ctx, s.db, query, args, into, func() error {
		members := make([]CrowdMember, len(authors))
		for i, author := range authors {
			members[i] = CrowdMember{Author: author, MessageID: messageIDs[i]}
		}
		slices.SortFunc(members, func(a, b CrowdMember) int { return cmp.Compare(a.Author, b.Author) })
		if len(members) > 0 {
			snapshot.Crowds = append(snapshot.Crowds, Crowd{ID: int64(id), Terms: terms, Members: members, Texts: int(texts), Messages: slices.Clone(messages)})
		}
		return nil
	})
	snapshot.At = snapshot.At.UTC()
	return snapshot, err
}

// LastCrowdAt returns the time of the last snapshot in which a filter, whatever its At, finds a
// crowd; or else the zero time. It may read all snapshots.
func (s *Session) LastCrowdAt(ctx context.Context, filter CrowdFilter) (time.Time, error) {
	terms, err := filter.terms()
	if err != nil {
		return time.Time{}, err
	}
	var at time.Time
	_, err = store.Scan(ctx, s.db, queries.LastCrowdWith, []any{terms, filter.Author}, &at)
	return at.UTC(), err
}

// FindCrowds yields the snapshots that a new schema on the events clock would store for an import of
// some messages, without a database. It ends after an error.
func FindCrowds(messages iter.Seq2[Message, error], settings Settings) iter.Seq2[CrowdSnapshot, error] {
	return seq.Pushed(func(yield func(CrowdSnapshot) bool) error {
		rules := settings.private()
		if err := rules.Validate(); err != nil {
			return err
		}
		take := func(s crowd.Snapshot) error {
			if !yield(CrowdSnapshot{At: s.At, Active: s.Active, Crowds: mapSlice(s.Crowds, publicCrowd)}) {
				return errors.New("the reader has stopped")
			}
			return nil
		}
		stream, tokeniser := crowd.New(rules.CrowdConfig(runtime.GOMAXPROCS(0), 0)), rules.Tokeniser()
		ctx, job := context.Background(), ImportOptions{}.messageJob(messages, new(int64))
		for m, err := range replay.InOrder(ctx, job.Messages, work.Resources{Memory: DefaultMemory}) {
			if err != nil {
				return err
			}
			if m.At.IsZero() {
				m.At = stream.Now()
			}
			parsed := crowd.Message{Author: m.Author, ID: m.ID, At: m.At, Terms: tokeniser.Terms(m.Text), Text: m.Text}
			if err := stream.Feed(ctx, []crowd.Message{parsed}, crowd.Listener{Snapshot: take}); err != nil {
				return err
			}
		}
		return nil
	})
}

func publicCrowd(c crowd.Crowd) Crowd {
	return Crowd{
		ID: c.ID, Terms: c.Terms, Texts: c.Texts,
		Members:  mapSlice(c.Members, func(m crowd.Member) CrowdMember { return CrowdMember(m) }),
		Messages: mapSlice(c.Examples, func(e crowd.Example) CrowdMessage { return CrowdMessage(e) }),
	}
}

// An AuthorExplanation says why an author is in a crowd of the preview, or in none.
type AuthorExplanation struct {
	Author   string `json:"author"`
	Messages int    `json:"messages"` // those that are active; with none, the rest is empty
	Muted    bool   `json:"muted"`
	// Terms are those that the author shares with the crowd, or else with anyone. The most telling is first.
	Terms   []string     `json:"terms"`
	Nearest []NearAuthor `json:"nearest"`
}

// A NearAuthor is someone whose profile is like another's.
type NearAuthor struct {
	Author    string   `json:"author"`
	Cosine    float32  `json:"cosine"`
	SameCrowd bool     `json:"same_crowd"`
	Terms     []string `json:"terms"` // that the two share
}

// ExplainAuthor returns what an author shares with the crowd, and the n most similar authors. It reads all
// active messages.
func (c *Client) ExplainAuthor(ctx context.Context, author string, n int) (AuthorExplanation, error) {
	if err := fault.First(validateKey("author", author), validateQuestion(n)); err != nil {
		return AuthorExplanation{}, err
	}
	state, err := store.ReadState(ctx, c.db)
	if err != nil {
		return AuthorExplanation{}, err
	}
	mates, err := store.All(ctx, c.db, pgx.RowTo[string], queries.CrowdMates, author)
	if err != nil {
		return AuthorExplanation{}, err
	}
	stream, err := crowdstore.ReadStream(ctx, c.db, cmp.Or(state.Built, &state.Settings).CrowdConfig(1, 0))
	if err != nil {
		return AuthorExplanation{}, err
	}
	e := stream.Explain(author, mates, n)
	return AuthorExplanation{author, e.Messages, e.Muted, e.Terms, mapSlice(e.Nearest, func(a crowd.NearAuthor) NearAuthor { return NearAuthor(a) })}, nil
}
