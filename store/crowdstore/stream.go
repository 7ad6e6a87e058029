package crowdstore

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// LoadStream restores the stream of messages.
func LoadStream(ctx context.Context, tx *store.Tx, config crowd.Config, head crowd.Head) (*crowd.Stream, error) {
	var author string
	var id int64
	crowdOf := map[string]int64{}
	err := store.ForEach(ctx, tx, queries.LastMembers, nil, []any{&author, &id}, func() error {
		crowdOf[author] = id
		return nil
	})
	if err != nil {
		return nil, err
	}
	authors := store.Stream(ctx, tx, pgx.RowToStructByPos[crowd.Record], queries.ReadCrowdAuthors)
	terms := store.Stream(ctx, tx, pgx.RowToStructByPos[crowd.Record], queries.ReadCrowdTerms)
	stream, err := crowd.Restore(config, head, authors, terms, crowdOf)
	if errors.Is(err, crowd.ErrDamaged) {
		return nil, fmt.Errorf("%w: %w", fault.ErrDamaged, err)
	}
	return stream, err
}

// SaveStream writes the authors and terms that have changed.
func SaveStream(ctx context.Context, tx *store.Tx, stream *crowd.Stream) error {
	head, authors, terms, err := stream.Save()
	if err != nil {
		return err
	}
	if err := store.Exec(ctx, tx, queries.SaveCrowdHead, head.Clock, head.LastCrowd, head.Shape, head.Idle, head.Data); err != nil {
		return err
	}
	if err := saveRecords(ctx, tx, "crowd_authors", authors); err != nil {
		return err
	}
	return saveRecords(ctx, tx, "crowd_terms", terms)
}

func saveRecords(ctx context.Context, tx *store.Tx, table string, changes crowd.Changes) error {
	if err := store.Exec(ctx, tx, queries.DeleteCrowdRecords.On(table), changes.Delete); err != nil {
		return err
	}
	return store.Copy(ctx, tx, table, "key data", seq.Infallible(changes.Insert), func(r crowd.Record) []any { return []any{r.Key, r.Data} })
}
