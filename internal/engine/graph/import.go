package graph

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// An Import is valid edges, or else items of baskets, that an update applies after the queue,
// without queueing them.
type Import struct {
	Edges   iter.Seq2[Edge, error]
	Repeats Repeats
	Add     bool // an edge's total is added to the stored weight, and does not replace it

	Items iter.Seq2[Item, error]
	// ChoosesClock lets the items' times put the schema on the events clock, if the graph is empty.
	ChoosesClock bool

	Replace bool // the stored graph and the queue are dropped first
	// Reload says that the replacement is a later state of the same data. Baskets keep their times, and what
	// differs is logged. The queue then only tells which baskets were written.
	Reload bool
}

// An Edge is a row of an import or an export of edges.
type Edge struct {
	Source, Target string
	Weight         float64
}

// An Item is a row of an import of baskets.
type Item struct {
	Basket, Item string
	At           time.Time
	Weight       int32 // that of the basket; 0 means 1
}

// Kind returns what the import holds.
func (file *Import) Kind() store.InputKind {
	if file.Items != nil {
		return store.BasketInput
	}
	return store.EdgeInput
}

// readImport adds the import to the batch.
func (in *intake) readImport(ctx context.Context, b *batch, file *Import) error {
	if err := b.input.Accept(file.Kind()); err != nil {
		return err
	}
	read, keys := in.readEdges, newKeyLog(in.env)
	if file.Kind() == store.BasketInput {
		read = in.readItems
	}
	rows, err := read(ctx, b, keys, file)
	if err := errors.Join(err, b.seal()); err != nil {
		return err
	}
	b.edges.fromScratch = file.Replace
	if rows > 0 || file.Replace {
		b.input = file.Kind()
		in.totals.add(Totals{Imported: ImportCounts{Rows: rows}, FromOtherInput: true})
	}
	collisions, err := in.storeVertices(ctx, keys, file.Replace)
	if err == nil && len(collisions) > 0 {
		return fmt.Errorf("%w, so rename one: %q and %q", fault.ErrCollision, collisions[0].owner, collisions[0].newcomer)
	}
	return err
}

func (in *intake) readEdges(ctx context.Context, b *batch, keys *keyLog, file *Import) (int64, error) {
	b.edges.combine = file.Repeats.combine
	if file.Add {
		b.edges.apply = rrw.Increment
	}
	rows := rowWriter{b.edges.rows.writer()}
	defer rows.release()
	return inBlocks(ctx, in.Resources, "reading edges", file.Edges, func(block []Edge) {
		keys.addEnds(block, func(source, target rrw.ID, weight float64) {
			rows.add(source, target, weight)
			if source == target {
				in.totals.Value.Imported.SelfLoops++
			}
		})
	})
}

func (in *intake) readItems(ctx context.Context, b *batch, keys *keyLog, file *Import) (int64, error) {
	baskets := newBasketWriter(b)
	defer baskets.Release()
	isEmpty := file.Replace || in.size.Vertices+in.totals.Value.Growth.Vertices == 0
	chooseClock := in.clock.ForImport(file.ChoosesClock && isEmpty)
	return inBlocks(ctx, in.Resources, "reading baskets", file.Items, func(block []Item) {
		for _, item := range block {
			chooseClock(item.At)
			in.observe(item.At, in.clock.Wall)
			baskets.add(item.Basket, keys.add(item.Item), item.At, max(item.Weight, 1), imported)
		}
	})
}

// inBlocks reads rows in this goroutine, while another one uses them. It returns their number.
func inBlocks[T any](ctx context.Context, resources work.Resources, stage string, rows iter.Seq2[T, error], use func([]T)) (count int64, _ error) {
	const blockRows, blocks = 4096, 4
	filled, empty := make(chan []T, blocks), make(chan []T, blocks)
	for range blocks {
		empty <- nil
	}
	var consumer sync.WaitGroup
	consumer.Go(func() {
		for block := range filled {
			use(block)
			empty <- block[:0]
		}
	})
	defer consumer.Wait()
	defer close(filled)

	block := <-empty
	for row, err := range rows {
		if err != nil {
			return 0, err
		}
		count++
		if count%progressRows == 0 {
			resources.Report(stage, count, 0)
		}
		block = append(block, row)
		if len(block) == blockRows {
			filled <- block
			block = <-empty
			if ctx.Err() != nil {
				return 0, ctx.Err()
			}
		}
	}
	filled <- block
	return count, nil
}
