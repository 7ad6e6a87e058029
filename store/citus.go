package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// ErrUnsettled means that a Citus worker may not have committed its part of the last update yet.
var ErrUnsettled = errors.New("the last update may not have reached every worker")

// Distribute spreads the bulk tables over the workers of a Citus cluster, wholly or not at all.
func (s *Store) Distribute(ctx context.Context, wait bool) error {
	return s.Update(ctx, wait, func(t *Tx) error {
		if !t.hasCitus {
			return errors.New("distributing needs Citus: run CREATE EXTENSION citus in this database, on every node")
		}
		// Only then has it a copy of the keys, for the tables that stay with it to join.
		var registered bool
		if err := t.tx.QueryRow(ctx, s.queries["coordinator_is_node"]).Scan(&registered); err != nil {
			return err
		}
		if !registered {
			return errors.New("distributing needs a connection to the coordinator, on which citus_set_coordinator_host has run")
		}
		_, err := t.tx.Exec(ctx, s.queries["enter_schema"]+"\n"+s.queries["distribute"])
		return err
	})
}

// Alter is [Store.Update] for work that creates or drops functions. Citus allows that only in a
// transaction that has one connection to each worker.
func (s *Store) Alter(ctx context.Context, wait bool, work func(*Tx) error) error {
	return s.Update(ctx, wait, func(t *Tx) error {
		if t.distributed {
			if _, err := t.exec(ctx, "one_connection_each"); err != nil {
				return err
			}
		}
		return work(t)
	})
}

// isDistributed reports whether [Store.Distribute] has run.
func (s *Store) isDistributed(ctx context.Context) (yes bool, err error) {
	if err = s.db.QueryRow(ctx, s.queries["has_citus"]).Scan(&yes); yes {
		err = s.db.QueryRow(ctx, s.queries["is_distributed"], s.schema).Scan(&yes)
	}
	return yes, err
}

// enterShards readies a transaction for a schema that is distributed, if this one is.
func (t *Tx) enterShards(ctx context.Context) error {
	s := t.store
	if err := t.tx.QueryRow(ctx, s.queries["is_distributed"], s.schema).Scan(&t.distributed); err != nil || !t.distributed {
		return err
	}
	if t.locking {
		if err := t.lockShards(ctx); err != nil {
			return err
		}
	}
	return s.tuneShards(ctx, t.tx)
}

// lockShards waits until the workers have committed the last update. One that was lost during that
// commit hides its part until it is recovered, and whatever was computed from its old rows would be
// wrong for good.
func (t *Tx) lockShards(ctx context.Context) error {
	s := t.store
	if _, err := t.tx.Exec(ctx, s.queries["lock_shards"], s.schema); err != nil {
		return err
	}
	rows, _ := t.tx.Query(ctx, s.queries["unsettled_nodes"], s.schema)
	nodes, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	if len(nodes) > 0 {
		return fmt.Errorf("%w: %s", ErrUnsettled, strings.Join(nodes, "; "))
	}
	return nil
}

// tuneShards repeats a transaction's settings for the workers. Each is a query of its own, since
// Citus passes on the whole text in which it finds one.
func (s *Store) tuneShards(ctx context.Context, tx pgx.Tx) error {
	var batch pgx.Batch
	for line := range strings.Lines(s.queries["share_settings"] + "\n" + s.queries["tune"] + "\n" + s.queries["tune_coordinator"]) {
		if strings.HasPrefix(line, "SET LOCAL") {
			batch.Queue(line)
		}
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// settled runs a transaction, and if it could not begin for [ErrUnsettled], recovers and runs it
// once more. Recovery stays outside it, where its lock would hold up all others in the database.
func (s *Store) settled(ctx context.Context, transaction func() error) error {
	unsettled := transaction()
	if !errors.Is(unsettled, ErrUnsettled) {
		return unsettled
	}
	if _, err := s.pool.Exec(ctx, s.queries["recover_prepared"]); err != nil {
		return fmt.Errorf("%w; recovery failed: %w", unsettled, err)
	}
	return transaction()
}
