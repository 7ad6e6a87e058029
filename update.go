package rrwd

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/store"
)

// A Report says what an update did.
type Report struct {
	Changes     int64         `json:"changes"`      // taken from the queue and applied
	Rejected    int64         `json:"rejected"`     // moved to the rejected table instead
	Expired     int64         `json:"expired"`      // baskets that were older than max_age
	LateBaskets int64         `json:"late_baskets"` // those of them that had only just come
	Loaded      bool          `json:"loaded"`       // all of the followed table was read
	Rebuilt     bool          `json:"rebuilt"`      // every walk was computed
	Walks       int64         `json:"walks"`        // repaired, or all of them if Rebuilt
	LongestWalk int           `json:"longest_walk"` // in steps, among those
	Vertices    int64         `json:"vertices"`     // in the graph afterwards
	Edges       int64         `json:"edges"`
	Crowds      CrowdCounts   `json:"crowds,omitzero"`
	Duration    time.Duration `json:"duration_ns"`

	// CommunitiesSkipped says that the setting communities is on, but [Options.Memory] is too small for it.
	CommunitiesSkipped bool `json:"communities_skipped,omitempty"`
	// ClockHeld is [Status.ClockHeld] after the update.
	ClockHeld bool `json:"clock_held,omitempty"`
}

// Update applies the queue and repairs the walks and clusters that it affects. It builds them all
// if they were never built, or if the settings have changed.
//
// An update is one transaction: readers see all of it or none, and writers never wait for it. A
// second update waits for the first. If ctx ends, nothing is applied and the queue stays.
func (c *Client) Update(ctx context.Context) (Report, error) {
	report, err := c.update(ctx, engine.Job{}, nil)
	return report.Report, err
}

// Init is [Client.Update], but computes every walk anew. It writes only what differs.
func (c *Client) Init(ctx context.Context) (Report, error) {
	report, err := c.update(ctx, engine.Job{Rebuild: true}, nil)
	return report.Report, err
}

// update runs a job, after prepare if there is one, in one transaction.
func (c *Client) update(ctx context.Context, job engine.Job, prepare func(*store.Tx) error) (ImportReport, error) {
	started := time.Now()
	report, err := c.attempt(ctx, job, prepare)
	for errors.Is(err, store.ErrSuperseded) {
		report, err = c.attempt(ctx, job, prepare)
	}
	if err != nil {
		return ImportReport{}, c.explainExhaustion(ctx, err)
	}
	if report.Loaded {
		_ = c.store.EnableTriggersAlways(ctx) // until this succeeds, each update loads the table
	}
	const longQueue = 20_000
	if report.Changes >= longQueue {
		_ = c.store.VacuumQueue(ctx) // the update stands either way, and autovacuum will follow
	}
	report.Duration = time.Since(started)
	return report, nil
}

func (c *Client) attempt(ctx context.Context, job engine.Job, prepare func(*store.Tx) error) (report ImportReport, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	err = c.store.Update(ctx, c.wait, func(tx *store.Tx) error {
		if err := c.warnOfBacklog(ctx, tx); err != nil {
			return err
		}
		if prepare == nil && tx.NeedsBuild() { // an import cannot be read a second time
			defer c.store.WatchForSupersession(ctx, cancel)()
		} else if prepare != nil {
			if err := prepare(tx); err != nil {
				return err
			}
		}
		if err := tx.GuardHistory(ctx); err != nil {
			return err
		}
		loaded, err := catchUp(ctx, tx, &job)
		if err != nil {
			return err
		}
		crowds, err := engine.StartCrowds(ctx, tx, c.resources, job.Messages)
		if err != nil {
			return err
		}
		result, err := engine.Update(ctx, tx, c.resources, job)
		if err != nil {
			return err
		}
		if err := crowds.Finish(ctx); err != nil {
			return err
		}
		if loaded {
			result.Late = 0 // the table's old rows are not news
		}
		report = ImportReport{Read: result.Imported, Settings: tx.Settings, Report: Report{
			Changes: result.Changes + crowds.Taken, Rejected: result.Rejected, Expired: result.Expired, LateBaskets: result.Late,
			Rebuilt: result.Rebuilt, Walks: result.Walks, LongestWalk: result.LongestWalk, Vertices: tx.Vertices, Edges: tx.Edges,
			Crowds: crowds.CrowdCounts, CommunitiesSkipped: result.CommunitiesSkipped, Loaded: loaded, ClockHeld: tx.ClockHeld,
		}}
		return tx.CountLate(result.Late, crowds.TooLate)
	})
	if cause := context.Cause(ctx); err != nil && errors.Is(cause, store.ErrSuperseded) {
		err = cause
	}
	return report, err
}

// warnOfBacklog names the likely cause if earlier updates have failed or were killed.
func (c *Client) warnOfBacklog(ctx context.Context, tx *store.Tx) error {
	unfinished, err := tx.BeginAttempt(ctx)
	if err != nil || unfinished == 0 || c.warn == nil {
		return err
	}
	backlog, err := tx.DescribeBacklog(ctx)
	if backlog != "" {
		c.warn("the last update did not finish, perhaps for lack of memory or disk. " + backlog)
	}
	return err
}

// explainExhaustion adds the likely cause to an update's failure for lack of memory or disk.
func (c *Client) explainExhaustion(ctx context.Context, failure error) error {
	if !errors.Is(failure, spill.ErrScratch) && !store.IsExhausted(failure) {
		return failure
	}
	status, err := c.Status(ctx)
	if err == nil && !store.SameWalks(status.Settings, status.Applied) {
		return fmt.Errorf("%w\nA changed setting calls for a rebuild; setting it back avoids that", failure)
	}
	if backlog, _ := c.store.DescribeBacklog(ctx); backlog != "" {
		return fmt.Errorf("%w\n%s", failure, backlog)
	}
	return failure
}

// A Verification is the outcome of [Client.Verify].
type Verification struct {
	Vertices    int64    `json:"vertices"`
	Edges       int64    `json:"edges"`
	Walks       int64    `json:"walks"`
	Differences []string `json:"differences"` // empty if all is exact
}

// Verify recomputes every walk and cluster from the stored graph, and compares them with what is
// stored. It also compares the graph with the table that it follows, if any. It reads one snapshot,
// writes nothing and blocks no writer; only on a distributed schema does it take turns with updates.
func (c *Client) Verify(ctx context.Context) (Verification, error) {
	v := Verification{Differences: []string{}}
	rows, err := c.store.Audit(ctx, func(tx *store.Tx) error {
		fromTable, err := tx.CompareWithFollowed(ctx)
		if err != nil {
			return err
		}
		walks, problems, err := engine.Verify(ctx, tx, c.resources)
		v = Verification{tx.Vertices, tx.Edges, walks, append(append(v.Differences, fromTable...), problems...)}
		return err
	})
	if err != nil {
		return Verification{}, err
	}
	for _, table := range slices.Sorted(maps.Keys(rows)) {
		v.Differences = append(v.Differences, fmt.Sprintf("%s: rows that differ from a rebuild: %d", table, rows[table]))
	}
	return v, nil
}
