package engine

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// workers is one more than the threads in a repair, where one is usually waiting for a read.
func (u *update) workers() int {
	if u.rebuild {
		return u.Threads
	}
	return u.Threads + 1
}

// split cuts the ids into ranges that each stand for a few megabytes of work.
func (u *update) split(bytes int64) []spill.Range {
	return spill.Split(1 + bytes/min(u.Memory/64/int64(u.workers()), 4<<20))
}

// plan splits a stage that has records to handle, and would read about storedBytes if it touched
// every vertex. In a repair, each record makes it read about perRecord bytes.
func (u *update) plan(records, recordBytes, perRecord, storedBytes int64) []spill.Range {
	if !u.rebuild {
		storedBytes = min(storedBytes, records*perRecord)
	}
	return u.split(max(recordBytes, storedBytes))
}

// scope is what a stage reads of a range: all of it, or else the vertices with records.
func scope(whole bool, r spill.Range, touched []rrw.ID) store.Scope {
	if whole {
		return store.Between(r.Bounds())
	}
	return store.Only(touched)
}

// each runs work on every range, in parallel. A stage with a name reports progress.
func (u *update) each(ctx context.Context, stage string, ranges []spill.Range, work func(context.Context, spill.Range) error) error {
	if len(ranges) == 1 {
		return work(ctx, ranges[0])
	}
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	var done int64
	for range u.workers() {
		group.Go(func() error {
			for i := taken.Add(1); i <= int64(len(ranges)) && ctx.Err() == nil; i = taken.Add(1) {
				if err := work(ctx, ranges[i-1]); err != nil {
					return err
				}
				u.locked(func() {
					done++
					u.report(stage, done, int64(len(ranges)))
				})
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

func (u *update) report(stage string, done, total int64) {
	if u.Progress != nil && stage != "" {
		u.Progress(stage, done, total)
	}
}

func (u *update) locked(change func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	change()
}
