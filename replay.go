package rrwd

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/store"
)

// MinReplayStep is the shortest step of a replay.
const MinReplayStep = time.Second

// A ReplayReport adds up the updates of a replay.
type ReplayReport struct {
	ImportReport
	ReplaySteps
}

// ReplaySteps says how far a replay went.
type ReplaySteps struct {
	Updates int64     `json:"updates"`
	From    time.Time `json:"from"` // the schema's clock at the first update
	To      time.Time `json:"to"`   // and at the last
	Late    int       `json:"late"` // steps that the clock had passed, whose rows went into the first update
}

// ReplayBaskets is [Client.ImportBaskets] with one update for each step of the items' own time,
// whatever their order. It puts the schema on the events clock, and sets that to the end of each
// step, or for the last to the newest item. A step without items has an update only if baskets expire.
//
// All items are read and checked before anything is loaded. After that each update is a transaction
// of its own, and the same call resumes a replay that was stopped, unless it replaces the graph.
func (c *Client) ReplayBaskets(ctx context.Context, items iter.Seq2[BasketItem, error], step time.Duration, options ImportOptions) (ReplayReport, error) {
	if step < MinReplayStep || options.Queue {
		return ReplayReport{}, fmt.Errorf("%w: a replay takes steps of %s or more, and cannot be queued", ErrInvalid, MinReplayStep)
	}
	if err := options.Validate(); err != nil {
		return ReplayReport{}, err
	}
	started, share := time.Now(), c.resources.Memory/8
	space := spill.NewSpace(share, int(min(share/4, 16<<20)))
	defer space.Close()
	r := replayer{timeline: timeline{step: step, bins: spill.NewBins(space)}, client: *c, options: options}
	r.client.resources.Memory -= share
	if r.progress, r.client.resources.Progress = c.resources.Progress, nil; r.progress == nil {
		r.progress = func(string, int64, int64) {}
	}
	rows := validated(items, BasketItem.Validate, func(item BasketItem) engine.Item { return engine.Item(item) })
	if err := r.fill(ctx, rows, func(rows int64) { r.progress("reading rows", rows, 0) }); err != nil {
		return ReplayReport{}, err
	}
	err := r.run(ctx)
	if err != nil && r.report.Updates > 0 {
		err = fmt.Errorf("the steps up to %s stay, but the next failed: %w", r.report.To.Format(time.RFC3339), err)
	}
	r.report.Duration = time.Since(started)
	return r.report, err
}

// A replayer feeds a timeline to updates.
type replayer struct {
	timeline
	client   Client // reports no progress of its own
	options  ImportOptions
	progress func(stage string, done, total int64)
	report   ReplayReport
}

func (r *replayer) run(ctx context.Context) error {
	steps := r.bins.Filled()
	first, err := r.firstStep(ctx, steps)
	if err != nil {
		return err
	}
	r.report.Late = first
	if err := r.update(ctx, steps[first], steps[:first+1]); err != nil {
		return err
	}
	for i := first + 1; i < len(steps); i++ {
		r.progress("replaying", int64(i), int64(len(steps)))
		if err := r.expireBefore(ctx, steps[i]); err != nil {
			return err
		}
		if err := r.update(ctx, steps[i], steps[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

// firstStep finds the first step that ends after the schema's clock, which cannot go back. The
// rows of earlier steps are late events, and go with it.
func (r *replayer) firstStep(ctx context.Context, steps []int64) (int, error) {
	status, err := r.client.Status(ctx)
	switch {
	case err != nil || r.options.Replace:
		return 0, err
	case status.Queued > 0:
		return 0, fmt.Errorf("%w: queued changes could move the clock past the replay; update first, or replace the graph", ErrInvalid)
	case status.NewestEvent == nil:
		return 0, nil
	case r.newest.Before(*status.NewestEvent):
		return 0, fmt.Errorf("%w: the graph has reached %s, which is after the last row; replace it, or use another schema",
			ErrInvalid, status.NewestEvent.UTC().Format(time.RFC3339))
	}
	first, _ := slices.BinarySearch(steps, r.stepOf(*status.NewestEvent))
	return first, nil
}

// expireBefore updates at each step before the next one in which a basket passes max_age.
func (r *replayer) expireBefore(ctx context.Context, next int64) error {
	for r.report.Settings.MaxAge > 0 {
		oldest, err := r.client.store.OldestBasket(ctx)
		if err != nil || oldest.IsZero() {
			return err
		}
		step := max(r.stepOf(oldest.Add(time.Duration(r.report.Settings.MaxAge))), r.stepOf(r.report.To))
		if step >= next {
			break
		}
		if err := r.update(ctx, step, nil); err != nil {
			return err
		}
	}
	return nil
}

// update moves the clock to the end of a step, and applies the rows of some.
func (r *replayer) update(ctx context.Context, step int64, filled []int64) error {
	clock, first := time.UnixMicro(min(step, r.newest.UnixMicro())).UTC(), r.report.Updates == 0
	file := engine.Import{Items: r.rows(filled), Replace: first && r.options.Replace, KeepClock: true, Until: clock}
	report, err := r.client.update(ctx, engine.Job{Import: &file}, func(tx *store.Tx) error {
		if !first {
			return nil
		}
		r.report.From = clock
		return r.client.changeSettings(ctx, tx, r.chooseSettings, file.Replace)
	})
	if err == nil {
		r.report.add(report, clock)
	}
	return err
}

func (r *replayer) chooseSettings(s *Settings) (err error) {
	if r.options.Settings != nil {
		err = r.options.Settings(s)
	}
	if err == nil && s.Clock != EventClock && (r.options.KeepClock || !s.AutoClock) {
		return fmt.Errorf("%w: a replay needs clock=%s or clock=auto, and the clock is set to %s", ErrInvalid, EventClock, s.Clock)
	}
	return err
}

func (r *ReplayReport) add(step ImportReport, clock time.Time) {
	r.Read.Add(step.Read)
	r.Changes += step.Changes
	r.Rejected += step.Rejected
	r.Expired += step.Expired
	r.LateBaskets += step.LateBaskets
	r.Walks += step.Walks
	r.Updates++
	r.LongestWalk = max(r.LongestWalk, step.LongestWalk)
	r.Vertices, r.Edges, r.Settings, r.To = step.Vertices, step.Edges, step.Settings, clock
}
