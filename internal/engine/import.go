package engine

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// An Import is valid edges, or else items of baskets, that an update applies after the queue,
// without queueing them.
type Import struct {
	Edges   iter.Seq2[store.Edge, error]
	Items   iter.Seq2[Item, error]
	Repeats Repeats
	Add     bool // the total is added to the stored weight, and does not replace it
	Replace bool // the stored graph and the queue are dropped first
	// KeepClock leaves the setting clock as it is.
	KeepClock bool
	// Reload says that the replacement is a later state of the same data. The clock and the times of
	// baskets stay, and what differs is logged. Of the queue, it matters only which baskets it names.
	Reload bool
	// Until, if set, is a time that the events clock reaches even if no item does.
	Until time.Time
}

// An Item is a row of an import of baskets.
type Item struct {
	Basket, Item string
	At           time.Time
}

// ErrCollision means that two keys of an import cannot be told apart.
var ErrCollision = errors.New("two keys have the same hash")

func (u *update) replacing() bool { return u.file != nil && u.file.Replace }

func (u *update) reloading() bool { return u.file != nil && u.file.Reload }

// readImport adds the import to the batch.
func (u *update) readImport(ctx context.Context, b *batch) error {
	feed, read := store.ByEdges, u.readEdges
	if u.file.Items != nil {
		feed, read = store.ByBaskets, u.readItems
	}
	if err := b.feed.Accept(feed); err != nil {
		return err
	}
	if until := u.file.Until; !until.IsZero() {
		if held := u.tx.NewestEvent; u.replacing() && held != nil && held.After(until) {
			return fmt.Errorf("%w: the schema has messages, so its clock cannot go back from %s; use another schema, or resume without replacing",
				store.ErrInvalid, held.UTC().Format(time.RFC3339))
		}
		u.tx.ChooseEventClock()
		u.tx.Reach(until)
	}
	keys := u.newKeyLog()
	if err := errors.Join(read(ctx, b, keys), b.seal()); err != nil {
		return err
	}
	if u.result.Imported.Rows > 0 || u.replacing() {
		b.feed, u.tx.HasOtherInput = feed, true
	}
	collisions, err := u.storeVertices(ctx, keys, u.replacing())
	if err == nil && len(collisions) > 0 {
		return fmt.Errorf("%w, so rename one: %q and %q", ErrCollision, collisions[0].owner, collisions[0].newcomer)
	}
	return err
}

func (u *update) readEdges(ctx context.Context, b *batch, keys *keyLog) error {
	if b.edges.combine = u.file.Repeats.combine; u.file.Add {
		b.edges.apply = rrw.Increment
	}
	rows := rowWriter{b.edges.rows.writer()}
	defer rows.release()
	return inBlocks(ctx, u, "reading edges", u.file.Edges, func(block []store.Edge) {
		keys.addEnds(block, func(source, target rrw.ID, weight float64) {
			if rows.add(source, target, weight); source == target {
				u.result.Imported.SelfLoops++
			}
		})
	})
}

func (u *update) readItems(ctx context.Context, b *batch, keys *keyLog) error {
	baskets := u.newBasketWriter(b)
	defer baskets.Release()
	see := ClockChooser(&u.tx.State, !u.file.KeepClock && (u.replacing() || u.tx.Vertices == 0))
	return inBlocks(ctx, u, "reading baskets", u.file.Items, func(block []Item) {
		for _, item := range block {
			see(item.At)
			baskets.add(item.Basket, keys.add(item.Item), item.At, u.tx.WallTime, 1, imported)
		}
	})
}

// inBlocks reads rows in this goroutine, while another one uses them.
func inBlocks[T any](ctx context.Context, u *update, stage string, rows iter.Seq2[T, error], use func([]T)) error {
	const blockRows, blocks = 4096, 4
	filled, empty := make(chan []T, blocks), make(chan []T, blocks)
	for range blocks {
		empty <- nil
	}
	var user sync.WaitGroup
	user.Go(func() {
		for block := range filled {
			use(block)
			empty <- block[:0]
		}
	})
	defer user.Wait()
	defer close(filled)

	block, count := <-empty, &u.result.Imported.Rows
	for row, err := range rows {
		if err != nil {
			return err
		}
		if *count++; *count%progressRows == 0 {
			u.report(stage, *count, 0)
		}
		if block = append(block, row); len(block) == blockRows {
			filled <- block
			if block = <-empty; ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	filled <- block
	return nil
}

// ClockChooser returns a function that is given the time of each imported row. If the graph is
// empty and has seen no event, the first time puts it on the events clock, so that a later update
// cannot expire the history that is being studied.
func ClockChooser(state *store.State, empty bool) func(at time.Time) {
	undecided := empty && state.NewestEvent == nil
	return func(at time.Time) {
		if undecided && !at.IsZero() {
			state.ChooseEventClock()
			undecided = false
		}
	}
}
