package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// An Import is edges that an update applies after the queue, without queueing them.
type Import struct {
	Edges iter.Seq2[store.Edge, error] // valid ones
	// Combine joins the weight of a repeat to the total of the rows before it.
	Combine func(total, weight float64) float64
	Add     bool // the total is added to the stored weight, and does not replace it
	Replace bool // the stored graph and the queue are dropped first
}

// ErrCollision means that two keys of an import cannot be told apart.
var ErrCollision = errors.New("two keys have the same hash")

func (u *update) replacing() bool { return u.file != nil && u.file.Replace }

// readImport adds the import to the batch. One goroutine reads rows while another looks up keys.
func (u *update) readImport(ctx context.Context, b *batch) error {
	const blockRows, blocks = 4096, 4
	filled, empty := make(chan []store.Edge, blocks), make(chan []store.Edge, blocks)
	for range blocks {
		empty <- nil
	}
	keys, edges, counts := u.newKeyLog(), b.rows.writer(), &u.result.Imported

	var lookups errgroup.Group
	lookups.Go(func() error {
		for block := range filled {
			keys.addEnds(block, func(source, target rrw.ID, weight float64) {
				if source != target {
					edges.source.Add(source, rrw.Neighbour{ID: target, Weight: weight})
					edges.target.Add(target, rrw.Neighbour{ID: source, Weight: weight})
				}
			})
			empty <- block[:0]
		}
		edges.release()
		return b.seal()
	})
	read := func() error {
		defer close(filled)
		block := <-empty
		for edge, err := range u.file.Edges {
			if err != nil {
				return err
			}
			if counts.Rows++; counts.Rows%progressRows == 0 {
				u.report("reading edges", counts.Rows, 0)
			}
			if edge.Source == edge.Target {
				counts.SelfLoops++
			}
			if block = append(block, edge); len(block) == blockRows {
				filled <- block
				if block = <-empty; ctx.Err() != nil {
					return ctx.Err()
				}
			}
		}
		filled <- block
		return nil
	}
	if err := errors.Join(read(), lookups.Wait()); err != nil {
		return err
	}

	collisions, err := u.storeVertices(ctx, keys, u.file.Replace)
	if err == nil && len(collisions) > 0 {
		return fmt.Errorf("%w, so rename one: %q and %q", ErrCollision, collisions[0].owner, collisions[0].newcomer)
	}
	return err
}
