package engine

import (
	"context"
	"iter"

	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// Queue changes the settings and queues the rows of a job's import, so that a later update gives
// what [Engine.Run] would have.
func (e *Engine) Queue(ctx context.Context, job Job) (result Result, err error) {
	err = e.DB.Update(ctx, e.Wait, func(tx *store.Tx, state store.State) (err error) {
		if job.Graph != nil {
			if err := state.Input.Accept(job.Graph.Kind()); err != nil {
				return err
			}
		}
		if state.Settings, err = e.changeSettings(ctx, tx, state, job.Settings, false); err != nil {
			return err
		}
		clock := state.Clock()
		if result.Imported, err = queueRows(ctx, tx, state, clock, job); err != nil {
			return err
		}
		state.SetClock(clock)
		result.State, result.Size = state, state.Size
		return store.SaveSettings(ctx, tx, state.Settings)
	})
	return result, err
}

func queueRows(ctx context.Context, tx *store.Tx, state store.State, clock *clock.Clock, job Job) (counts graph.ImportCounts, err error) {
	var events iter.Seq2[store.Change, error]
	switch {
	case job.Messages != nil:
		events = seq.Map(job.Messages, crowdstore.Message.Change)
	case job.Graph.Kind() == store.BasketInput:
		body := graph.MaxRepeat.NewBody()
		events = seq.Map(job.Graph.Items, func(item graph.Item) store.Change {
			counts.Rows, counts.Items = counts.Rows+1, counts.Items+1
			return store.Change{Op: graphstore.AddBasket, Source: item.Basket, Items: []string{item.Item}, At: item.At, Weight: float64(max(item.Weight, 1)), Body: body}
		})
	default:
		return graph.QueueEdges(ctx, tx, job.Graph, state.Settings.Directed)
	}
	chooseClock := clock.ForImport(!job.KeepClock && state.Vertices == 0)
	err = store.QueueOf(tx).AddAll(ctx, seq.Map(events, func(event store.Change) store.Change {
		chooseClock(event.At)
		return event
	}))
	return counts, err
}
