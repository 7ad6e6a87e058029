// Package replay imports baskets with one update for each step of their own time, so that the feed
// gets the history that a live graph would have had.
package replay

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A Report adds up the updates of a replay. Its Result has the size and the state after the last.
type Report struct {
	engine.Result
	Steps Steps
}

// Steps says how far a replay went. The root package's ReplaySteps describes the fields.
type Steps struct {
	Updates  int64
	From, To time.Time
	Late     int
}

// Run replays a job's import of baskets. It reads all rows before it loads any.
func Run(ctx context.Context, e engine.Engine, job engine.Job, step time.Duration) (Report, error) {
	outer, share := e.Resources, e.Resources.Memory/8
	space := spill.NewSpace(share, int(min(share/4, 16<<20)))
	defer space.Close()
	e.Resources.Memory, e.Resources.Progress = outer.Memory-share, nil
	r := replayer{timeline: timeline{step: step, bins: spill.NewBins(space)}, engine: &e, job: job, progress: outer.Report}

	if err := r.fill(ctx, job.Graph.Items, func(rows int64) { r.progress("reading rows", rows, 0) }); err != nil {
		return Report{}, err
	}
	err := r.run(ctx)
	if steps := r.report.Steps; err != nil && steps.Updates > 0 {
		err = fmt.Errorf("the steps up to %s stay, but the next failed: %w", steps.To.Format(time.RFC3339), err)
	}
	return r.report, err
}

// A replayer gives the steps of a timeline to updates.
type replayer struct {
	timeline
	engine   *engine.Engine // which reports no progress of its own
	job      engine.Job
	progress func(stage string, done, total int64)
	report   Report
}

func (r *replayer) run(ctx context.Context) error {
	steps := r.bins.Filled()
	first, err := r.firstStep(ctx, steps)
	if err != nil {
		return err
	}
	r.report.Steps.Late = first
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
	if r.job.Graph.Replace {
		return 0, nil
	}
	var queued int64
	var reached *time.Time
	switch _, err := store.Scan(ctx, r.engine.DB, queries.ReplayStart, nil, &queued, &reached); {
	case err != nil:
		return 0, err
	case queued > 0:
		return 0, fault.Invalid("queued changes could move the clock past the replay; update first, or replace the graph")
	case reached == nil:
		return 0, nil
	case r.newest.Before(*reached):
		return 0, fault.Invalid("the graph has reached %s, which is after the last row; replace it, or use another schema", reached.UTC().Format(time.RFC3339))
	}
	first, _ := slices.BinarySearch(steps, r.stepOf(*reached))
	return first, nil
}

var queries = sql.Bind[struct{ ReplayStart sql.Query }]()

// expireBefore runs an update without rows for each step before next in which a basket passes max_age.
func (r *replayer) expireBefore(ctx context.Context, next int64) error {
	for r.report.State.Settings.MaxAge > 0 {
		oldest, err := graphstore.OldestBasket(ctx, r.engine.DB)
		if err != nil || oldest.IsZero() {
			return err
		}
		step := max(r.stepOf(oldest.Add(time.Duration(r.report.State.Settings.MaxAge))), r.stepOf(r.report.Steps.To))
		if step >= next {
			break
		}
		if err := r.update(ctx, step, nil); err != nil {
			return err
		}
	}
	return nil
}

// update moves the clock to the end of a step, and applies the rows of the steps in filled.
func (r *replayer) update(ctx context.Context, step int64, filled []int64) error {
	until, steps := time.UnixMicro(min(step, r.newest.UnixMicro())).UTC(), &r.report.Steps
	job := engine.Job{Graph: &graph.Import{Items: r.rows(filled)}, KeepClock: r.job.KeepClock, ReplayUntil: until}
	if steps.Updates == 0 {
		job.Settings, job.Graph.Replace, steps.From = r.job.Settings, r.job.Graph.Replace, until
	}
	result, err := r.engine.Run(ctx, job)
	if err != nil {
		return err
	}
	r.report.Add(result.Totals)
	r.report.Moved, r.report.ChangedItems = nil, nil // which would grow with every step
	r.report.Size, r.report.State = result.Size, result.State
	steps.Updates, steps.To = steps.Updates+1, until
	return nil
}
