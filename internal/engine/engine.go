// Package engine runs an update: it feeds the computations of package rrw from the store, and
// writes back what differs.
//
// An update is a row of stages. Each goes through the vertices one range of ids at a time, on all
// cores, and sends records to the next stage through a shuffle, so no stage needs the whole graph
// in memory:
//
//	batch.go     changes, by vertex
//	vertices.go  add and remove keys
//	edges.go     rewrite neighbourhoods; find the forks, where walks now go another way
//	walkers.go   walk on from the forks, a step each round
//	paths.go     splice the new steps into the stored walks
//	clusters.go  adjust the visits and cluster members that those walks gave
//
// A rebuild runs the same stages over every vertex, with each start as a fork.
package engine

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// Resources are what an update may use.
type Resources struct {
	Memory   int64
	Threads  int
	Progress func(stage string, done, total int64) // never called concurrently
}

// A Job says what an update does besides applying the queue.
type Job struct {
	Rebuild bool
	Import  *Import
}

// A Result says what an update did.
type Result struct {
	Changes     int64 // taken from the queue
	Rejected    int64
	Rebuilt     bool
	Walks       int64 // repaired, or all of them if Rebuilt
	LongestWalk int   // in steps, among those
	Imported    store.ImportCounts
}

// An update is the state that the stages share.
type update struct {
	Resources
	tx                 *store.Tx
	space              *spill.Space
	seed               rrw.Seed
	file               *Import
	rebuild, verifying bool

	mu     sync.Mutex // guards what workers add up, and calls of Progress
	result Result
	totals edgeTotals
}

func newUpdate(tx *store.Tx, resources Resources) *update {
	u := &update{Resources: resources, tx: tx, seed: rrw.Seed(tx.Settings.Seed)}
	// The rest of the budget is for the ranges in hand, and for garbage.
	u.space = spill.NewSpace(u.Memory/3, int(min(u.Memory/32/int64(u.workers()), 16<<20)))
	tx.WriteBehind = int(u.Memory / 8)
	return u
}

// Update applies the queue and the job inside tx, and leaves walks and clusters exact.
func Update(ctx context.Context, tx *store.Tx, resources Resources, job Job) (Result, error) {
	u := newUpdate(tx, resources)
	defer u.space.Close()
	u.file = job.Import

	b, err := u.gather(ctx)
	if err != nil {
		return Result{}, err
	}
	u.rebuild = job.Rebuild || tx.NeedsBuild() || u.replacing() || u.rebuildIsCheaper(b)
	const repaysAConnection = 200 // records
	if tx.Built != nil && (b.changes.len()+b.rows.len() > repaysAConnection || u.rebuild && tx.Edges > repaysAConnection) {
		tx.OpenReaders(u.Threads)
	}
	if err := u.recluster(ctx, b); err != nil {
		return Result{}, err
	}
	if u.rebuild {
		if err := tx.Analyze(ctx); err != nil {
			return Result{}, err
		}
	}
	u.result.Rebuilt = u.rebuild
	return u.result, tx.Finish(ctx)
}

// rebuildIsCheaper holds for batches that touch most vertices anyway. Both routes give the same
// tables. Small batches are always repaired, so that the summary can say how many walks changed.
func (u *update) rebuildIsCheaper(b *batch) bool {
	const smallBatch, edgesPerChange = 10_000, 16
	changes := (b.changes.len() + b.rows.len()) / 2
	return changes > smallBatch && changes*edgesPerChange > u.tx.Edges
}

func (u *update) recluster(ctx context.Context, b *batch) error {
	forks, err := u.editEdges(ctx, b)
	if err != nil {
		return err
	}
	footprints, err := u.walk(ctx, forks)
	if err != nil {
		return err
	}
	effects, err := u.splice(ctx, footprints)
	if err != nil {
		return err
	}
	return u.adjustClusters(ctx, effects)
}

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

// scope is what a stage reads of a range: all of it in a rebuild, else the vertices with records.
func (u *update) scope(r spill.Range, touched []rrw.ID) store.Scope {
	if u.rebuild {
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
