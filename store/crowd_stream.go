package store

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/crowd"
)

// LoadStream restores the stream of messages.
func (t *Tx) LoadStream(ctx context.Context, config crowd.Config, head crowd.Head) (s *crowd.Stream, err error) {
	within := t.store.In(t.tx)
	records := func(query string) iter.Seq2[crowd.Record, error] {
		return stream(ctx, within, query, func(row pgx.CollectableRow) (r crowd.Record, err error) {
			err = row.Scan(&r.Key, &r.Data)
			return r, err
		})
	}
	err = t.alone(func() (err error) {
		var author string
		var id int64
		crowdOf := map[string]int64{}
		rows, _ := t.tx.Query(ctx, t.store.queries["last_members"])
		_, err = pgx.ForEachRow(rows, []any{&author, &id}, func() error {
			crowdOf[author] = id
			return nil
		})
		if err == nil {
			s, err = crowd.Restore(config, head, records("read_crowd_authors"), records("read_crowd_terms"), crowdOf)
		}
		return err
	})
	if errors.Is(err, crowd.ErrDamaged) {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return s, err
}

// SaveStream writes the authors and terms that have changed.
func (t *Tx) SaveStream(ctx context.Context, s *crowd.Stream) error {
	head, authors, terms, err := s.Save()
	if err != nil {
		return err
	}
	return t.alone(func() error {
		var batch pgx.Batch
		batch.Queue(t.store.queries["save_crowd_head"], head.Clock, head.LastCrowd, head.Shape, head.Idle, head.Data)
		batch.Queue(t.store.queries["delete_crowd_authors"], authors.Delete)
		batch.Queue(t.store.queries["delete_crowd_terms"], terms.Delete)
		if err := t.tx.SendBatch(ctx, &batch).Close(); err != nil {
			return err
		}
		for table, changes := range map[string]crowd.Changes{"crowd_authors": authors, "crowd_terms": terms} {
			err := copyInto(ctx, t, table, "key data", changes.Insert, func(r crowd.Record) []any { return []any{r.Key, r.Data} })
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// ClearCrowds deletes all that came of messages, and the queued ones. With withGraph it deletes the
// stored graph too.
func (t *Tx) ClearCrowds(ctx context.Context, withGraph bool) error {
	if _, err := t.exec(ctx, "clear_crowds"); err != nil || !withGraph {
		return err
	}
	if _, err := t.exec(ctx, "clear_graph"); err != nil {
		return err
	}
	if err := t.Empty(packedTables...); err != nil {
		return err
	}
	attempt := t.attempt
	defer func() { t.attempt = attempt }()
	return t.alone(func() error { return t.readState(ctx) })
}
