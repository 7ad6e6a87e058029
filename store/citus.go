package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
)

// Distribute spreads the bulk tables over the workers of a Citus cluster, wholly or not at all.
func Distribute(ctx context.Context, db *DB, wait Wait) error {
	return db.Update(ctx, wait, func(tx *Tx, state State) error {
		if !state.hasCitus {
			return errors.New("distributing needs Citus: run CREATE EXTENSION citus in this database, on every node")
		}
		// Only a coordinator that is a node has a copy of the keys, for the tables that stay with it to join.
		registered, err := One(ctx, tx, pgx.RowTo[bool], queries.CoordinatorIsNode)
		if err != nil {
			return err
		}
		if !registered {
			return errors.New("distributing needs a connection to the coordinator, on which citus_set_coordinator_host has run")
		}
		return Exec(ctx, tx, queries.EnterSchema+"\n"+queries.Distribute)
	})
}

// AllowDDL readies a transaction to create or drop functions. Citus allows that only with one
// connection to each worker.
func (t *Tx) AllowDDL(ctx context.Context) error {
	if !t.distributed {
		return nil
	}
	return Exec(ctx, t, queries.OneConnectionEach)
}

// IsDistributed reports whether [Distribute] has run.
func IsDistributed(ctx context.Context, r Runner) (bool, error) {
	hasCitus, err := One(ctx, r, pgx.RowTo[bool], queries.HasCitus)
	if err != nil || !hasCitus {
		return false, err
	}
	return One(ctx, r, pgx.RowTo[bool], queries.IsDistributed, r.Schema())
}

// enterShards readies a transaction for a schema that is distributed, if this one is.
func enterShards(ctx context.Context, t *Tx) (err error) {
	t.distributed, err = One(ctx, t, pgx.RowTo[bool], queries.IsDistributed, t.name)
	if err != nil || !t.distributed {
		return err
	}
	if t.locks {
		if err := lockShards(ctx, t); err != nil {
			return err
		}
	}
	return tuneShards(ctx, t.tx)
}

// lockShards waits until the workers have committed the last update. A worker that was lost during
// that commit hides its part until it is recovered, and whatever was computed from its old rows
// would be wrong for good.
func lockShards(ctx context.Context, t *Tx) error {
	if err := Exec(ctx, t, queries.LockShards, t.name); err != nil {
		return err
	}
	nodes, err := All(ctx, t, pgx.RowTo[string], queries.UnsettledNodes, t.name)
	if err != nil || len(nodes) == 0 {
		return err
	}
	return fmt.Errorf("%w: %s", fault.ErrUnsettled, strings.Join(nodes, "; "))
}

// tuneShards repeats a transaction's settings for the workers. Each is a query of its own, since
// Citus passes on the whole text in which it finds one.
func tuneShards(ctx context.Context, tx pgx.Tx) error {
	var batch pgx.Batch
	for line := range strings.Lines(string(queries.ShareSettings + "\n" + queries.Tune + "\n" + queries.TuneCoordinator)) {
		if strings.HasPrefix(line, "SET LOCAL") {
			batch.Queue(line)
		}
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// withRecovery runs a transaction. If that could not begin because a worker holds a part of the
// last update, it has Citus finish that part and tries once more. Recovery stays outside the
// transaction, where its lock would hold up all others in the database.
func withRecovery(ctx context.Context, db *DB, transaction func() error) error {
	unsettled := transaction()
	if !errors.Is(unsettled, fault.ErrUnsettled) {
		return unsettled
	}
	if _, err := db.pool.Exec(ctx, db.SQL(queries.RecoverPrepared)); err != nil {
		return fmt.Errorf("%w; recovery failed: %w", unsettled, err)
	}
	return transaction()
}
