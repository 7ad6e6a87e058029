package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/followstore"
)

// Run applies the queue and a job in one transaction. If its rebuild is stopped because the settings
// change again, it starts anew with those.
func (e *Engine) Run(ctx context.Context, job Job) (Result, error) {
	result, err := e.attempt(ctx, job)
	for errors.Is(err, store.ErrSuperseded) {
		result, err = e.attempt(ctx, job)
	}
	if err != nil {
		return Result{}, e.explainExhaustion(ctx, err)
	}
	// The update has committed, so a failure below is ignored. The next load enables the triggers, and
	// autovacuum frees the queue.
	if result.Loaded || result.LoadedLabels || result.LoadedMessages {
		_ = followstore.EnableTriggersAlways(ctx, e.DB)
	}
	const longQueue = 20_000
	if result.Changes >= longQueue {
		_ = store.VacuumQueue(ctx, e.DB)
	}
	return result, nil
}

func (e *Engine) attempt(ctx context.Context, job Job) (result Result, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err = e.DB.Update(ctx, e.Wait, func(tx *store.Tx, state store.State) (err error) {
		if state.Attempt, err = e.numberAttempt(ctx, tx, state.Attempt); err != nil {
			return err
		}
		if state.NeedsBuild() && job.Graph == nil && job.Messages == nil { // an import cannot be read a second time
			defer e.DB.WatchForSupersession(ctx, cancel)()
		}
		result, err = e.update(ctx, tx, state, job)
		if errors.Is(err, fault.ErrInvalid) || errors.Is(err, fault.ErrWouldDiscard) || errors.Is(err, fault.ErrWouldGrow) {
			// A refused job says nothing against the queue. If this fails, the next update only warns in vain.
			_ = store.ReturnAttempt(ctx, tx, state.Attempt)
		}
		return err
	})
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, store.ErrSuperseded) {
		err = cause
	}
	return result, err
}

// numberAttempt returns the number of this update. If numbers are missing since the last update that
// committed, some have failed or were killed, and it warns of the waiting changes that cost most.
func (e *Engine) numberAttempt(ctx context.Context, tx *store.Tx, lastCommitted int64) (int64, error) {
	attempt, err := store.NextAttempt(ctx, tx)
	if err != nil || attempt == lastCommitted+1 || e.Warn == nil {
		return attempt, err
	}
	backlog, err := store.DescribeBacklog(ctx, tx)
	if backlog != "" {
		e.Warn("the last update did not finish, perhaps for lack of memory or disk. " + backlog)
	}
	return attempt, err
}

// explainExhaustion adds the likely cause to a failure for lack of memory or disk.
func (e *Engine) explainExhaustion(ctx context.Context, failure error) error {
	if !errors.Is(failure, spill.ErrScratch) && !store.IsExhausted(failure) {
		return failure
	}
	if state, err := store.ReadState(ctx, e.DB); err == nil && state.Built != nil && state.NeedsBuild() {
		return fmt.Errorf("%w\nA changed setting calls for a rebuild; setting it back avoids that", failure)
	}
	if backlog, _ := store.DescribeBacklog(ctx, e.DB); backlog != "" {
		return fmt.Errorf("%w\n%s", failure, backlog)
	}
	return failure
}
