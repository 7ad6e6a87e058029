package crowdstore

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// LoadStream restores the stream of messages.
func LoadStream(ctx context.Context, r store.Runner, config crowd.Config, head crowd.Head) (_ *crowd.Stream, err error) {
	saved := crowd.Saved{Head: head, CrowdOf: map[string]int64{}}
	if saved.Muted, err = Muted(ctx, r); err != nil {
		return nil, err
	}
	if _, err := store.Scan(ctx, r, queries.LastCrowds, nil, &saved.Crowds); err != nil {
		return nil, err
	}
	if err := eachOpenStay(ctx, r, func(author string, s stay) { saved.CrowdOf[author] = s.crowd }); err != nil {
		return nil, err
	}
	var m crowd.Message
	var terms string
	into := []any{&m.Author, &m.ID, &m.At, &terms, &m.Text}
	saved.Messages = store.Stream(ctx, r, func(row pgx.CollectableRow) (crowd.Message, error) {
		err := row.Scan(into...)
		m.Terms = strings.Fields(terms)
		return m, err
	}, queries.ReadActiveMessages)
	return crowd.Restore(config, saved)
}

// ReadStream restores the stream outside an update, to look at it.
func ReadStream(ctx context.Context, r store.Runner, config crowd.Config) (*crowd.Stream, error) {
	var head crowd.Head
	if _, err := store.Scan(ctx, r, queries.CrowdClock, nil, &head.Clock); err != nil {
		return nil, err
	}
	return LoadStream(ctx, r, config, head)
}

// Muted returns the muted authors.
func Muted(ctx context.Context, r store.Runner) ([]string, error) {
	return store.All(ctx, r, pgx.RowTo[string], queries.ReadMutes)
}

// SaveStream writes what has changed in the stream.
func SaveStream(ctx context.Context, tx *store.Tx, stream *crowd.Stream) error {
	head, changes := stream.Save()
	if err := store.Exec(ctx, tx, queries.SaveCrowdHead, zeronull.Timestamptz(head.Clock), head.LastCrowd, head.Shape, head.Idle); err != nil {
		return err
	}
	if len(changes.Muted) > 0 {
		authors := map[bool][]string{}
		for author, muted := range changes.Muted {
			authors[muted] = append(authors[muted], author)
		}
		if err := store.Exec(ctx, tx, queries.SaveMutes, authors[true], authors[false]); err != nil {
			return err
		}
	}
	if !changes.ExpiredBefore.IsZero() || len(changes.Rewritten) > 0 {
		if err := store.Exec(ctx, tx, queries.DropActiveMessages, changes.ExpiredBefore, changes.Rewritten); err != nil {
			return err
		}
	}
	return store.Copy(ctx, tx, "active_messages", "author id at terms body", seq.Infallible(changes.Added), func(m crowd.Message) []any {
		return []any{m.Author, m.ID, m.At, strings.Join(m.Terms, " "), m.Text}
	})
}

// DropTexts erases the texts that the setting keep_texts has kept.
func DropTexts(ctx context.Context, tx *store.Tx) error {
	return store.Exec(ctx, tx, queries.DropTexts)
}
