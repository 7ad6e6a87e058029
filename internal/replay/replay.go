// Package replay puts the rows of an import in the order of their own time. It can give each step of that
// time an update, so that the feed gets the history that a live graph would have had.
package replay

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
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

// Run replays a job's import of baskets or messages. It reads all rows before it loads any.
func Run(ctx context.Context, e engine.Engine, job engine.Job, step time.Duration) (Report, error) {
	outer := e.Resources
	r := replayer{timeline: newTimeline(outer), step: step, filled: map[int64]bool{}, engine: &e, job: job, progress: outer.Report}
	defer r.space.Close()
	e.Resources.Memory, e.Resources.Progress = outer.Memory-r.memory, nil

	if err := r.fill(ctx, r.events(), outer); err != nil {
		return Report{}, err
	}
	err := r.run(ctx)
	if steps := r.report.Steps; err != nil && steps.Updates > 0 {
		err = fmt.Errorf("the steps up to %s stay, but the next failed: %w", steps.To.Format(time.RFC3339), err)
	}
	return r.report, err
}

// A replayer gives the steps of a timeline to updates. A step is known by its end, in microseconds since 1970.
type replayer struct {
	timeline
	step     time.Duration
	filled   map[int64]bool // the steps that have rows
	newest   time.Time
	engine   *engine.Engine // which reports no progress of its own
	job      engine.Job
	progress func(stage string, done, total int64)
	report   Report
}

func (r *replayer) stepOf(at time.Time) int64 { return at.Truncate(r.step).Add(r.step).UnixMicro() }

// events yields the job's rows, and notes their times.
func (r *replayer) events() iter.Seq2[event, error] {
	rows := seq.Map(r.job.Messages, messageEvent)
	if r.job.Graph != nil {
		rows = seq.Map(r.job.Graph.Items, itemEvent)
	}
	return seq.Pushed(func(yield func(event) bool) error {
		count := 0
		for e, err := range rows {
			if err != nil {
				return err
			}
			if count++; e.at.IsZero() {
				return fault.Invalid("a replay needs times, and row %d (%.40q) has none", count, e.texts[0])
			}
			if r.filled[r.stepOf(e.at)] = true; e.at.After(r.newest) {
				r.newest = e.at
			}
			if !yield(e) {
				return nil
			}
		}
		if count == 0 {
			return fault.Invalid("there are no rows to replay")
		}
		return nil
	})
}

func (r *replayer) run(ctx context.Context) error {
	steps := slices.Sorted(maps.Keys(r.filled))
	first, err := r.firstStep(ctx, steps)
	if err != nil {
		return err
	}
	r.report.Steps.Late = first
	if err := r.update(ctx, steps[first]); err != nil {
		return err
	}
	for i := first + 1; i < len(steps); i++ {
		r.progress("replaying", int64(i), int64(len(steps)))
		if err := r.expireBefore(ctx, steps[i]); err != nil {
			return err
		}
		if err := r.update(ctx, steps[i]); err != nil {
			return err
		}
	}
	return nil
}

// firstStep finds the first step that ends after the schema's clock, which cannot go back. The
// rows of earlier steps are late events, and go with it.
func (r *replayer) firstStep(ctx context.Context, steps []int64) (int, error) {
	if r.job.Replaces() {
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
		if err := r.update(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// update moves the clock to the end of a step, and applies the rows up to there.
func (r *replayer) update(ctx context.Context, step int64) error {
	until, steps := time.UnixMicro(min(step, r.newest.UnixMicro())).UTC(), &r.report.Steps
	job, replace := engine.Job{KeepClock: r.job.KeepClock, ReplayUntil: until}, false
	if steps.Updates == 0 {
		job.Settings, replace, steps.From = r.job.Settings, r.job.Replaces(), until
	}
	if rows := r.takeBefore(step); r.job.Graph != nil {
		job.Graph = &graph.Import{Items: seq.Map(rows, event.item), Replace: replace}
	} else {
		job.Messages, job.ReplaceMessages = seq.Map(rows, event.message), replace
	}
	result, err := r.engine.Run(ctx, job)
	if err != nil {
		return err
	}
	r.report.Add(result.Totals)
	sum, more := &r.report.Crowds, result.Crowds
	sum.Snapshots, sum.Counted, sum.Empty = sum.Snapshots+more.Snapshots, sum.Counted+more.Counted, sum.Empty+more.Empty
	sum.Resent, sum.TooLate = sum.Resent+more.Resent, sum.TooLate+more.TooLate
	r.report.Moved, r.report.ChangedItems = nil, nil // which would grow with every step
	r.report.Size, r.report.State = result.Size, result.State
	steps.Updates, steps.To = steps.Updates+1, until
	return nil
}
