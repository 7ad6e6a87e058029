// Package work divides the vertices into ranges of ids, so that a stage of an update can go through
// them on all cores and in bounded memory.
package work

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/store"
)

// Resources are what an update may use.
type Resources struct {
	Memory   int64
	Threads  int
	Progress func(stage string, done, total int64) // may be nil; never called concurrently
}

// Report tells of a stage's progress, unless the stage has no name. The total is 0 if it is not known.
func (r Resources) Report(stage string, done, total int64) {
	if r.Progress != nil && stage != "" {
		r.Progress(stage, done, total)
	}
}

// A Pool is the workers of some stages, and the space for the records that those pass on.
type Pool struct {
	Resources
	Space *spill.Space
	// Workers starts at one more than the threads, since one is usually waiting for a read.
	Workers int
}

// NewPool returns a pool, whose space the caller has to close.
func NewPool(r Resources) *Pool {
	workers := r.Threads + 1
	// The rest of the budget is for the ranges being worked on, and for garbage.
	return &Pool{r, spill.NewSpace(r.Memory/3, int(min(r.Memory/32/int64(workers), 16<<20))), workers}
}

// Split cuts all ids into ranges of a few megabytes each, given the bytes that all of them take.
func (p *Pool) Split(bytes int64) []spill.Range {
	return spill.Split(1 + bytes/min(p.Memory/64/int64(p.Workers), 4<<20))
}

// ForEachRange runs work on every range, in parallel, and reports the stage's progress.
func (p *Pool) ForEachRange(ctx context.Context, stage string, ranges []spill.Range, work func(context.Context, spill.Range) error) error {
	if len(ranges) == 1 {
		return work(ctx, ranges[0])
	}
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	var done Shared[int64]
	for range p.Workers {
		group.Go(func() error {
			for i := taken.Add(1); i <= int64(len(ranges)) && ctx.Err() == nil; i = taken.Add(1) {
				if err := work(ctx, ranges[i-1]); err != nil {
					return err
				}
				done.Change(func(n *int64) {
					*n++
					p.Report(stage, *n, int64(len(ranges)))
				})
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// Shared is a value that the workers of a stage add to. It may be read once they have finished.
type Shared[T any] struct {
	Value T
	mu    sync.Mutex
}

// Change gives one worker the value to itself.
func (s *Shared[T]) Change(change func(*T)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.Value)
}

// The functions below estimate the memory that a part of a graph takes once it is loaded.

// KeyBytes estimates all keys.
func KeyBytes(size store.Size) int64 { return size.Vertices * 128 }

// EdgeBytes estimates all edges, at both of their ends.
func EdgeBytes(size store.Size) int64 { return size.Edges * 2 * 24 }

// WalkBytes estimates all walks, or all visits, with so many walks from each vertex.
func WalkBytes(size store.Size, walks int) int64 { return size.Vertices * int64(walks) * 100 }
