package rrwd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/store"
)

// A Report says what an update did.
type Report struct {
	Changes     int64         `json:"changes"`      // taken from the queue and applied
	Rejected    int64         `json:"rejected"`     // moved to the rejected table instead
	Expired     int64         `json:"expired"`      // baskets that were older than max_age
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
	var report ImportReport
	err := c.store.Update(ctx, c.wait, func(tx *store.Tx) error {
		if prepare != nil {
			if err := prepare(tx); err != nil {
				return err
			}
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
		if err == nil {
			err = crowds.Finish(ctx)
		}
		report = ImportReport{Read: result.Imported, Settings: tx.Settings, Report: Report{
			Changes: result.Changes, Rejected: result.Rejected, Expired: result.Expired, Rebuilt: result.Rebuilt,
			Walks: result.Walks, LongestWalk: result.LongestWalk, Vertices: tx.Vertices, Edges: tx.Edges,
			CommunitiesSkipped: result.CommunitiesSkipped, Loaded: loaded,
		}}
		report.Changes, report.Crowds = report.Changes+crowds.Taken, crowds.CrowdCounts
		return err
	})
	if err != nil {
		return ImportReport{}, err
	}
	const longQueue = 20_000
	if report.Changes >= longQueue {
		_ = c.store.VacuumQueue(ctx) // the update stands either way, and autovacuum will follow
	}
	report.Duration = time.Since(started)
	return report, nil
}

// A Verification is the outcome of [Client.Verify].
type Verification struct {
	Vertices    int64    `json:"vertices"`
	Edges       int64    `json:"edges"`
	Walks       int64    `json:"walks"`
	Differences []string `json:"differences"` // empty if all is exact
}

// Verify recomputes every walk and cluster from the stored graph, and compares them with what is
// stored. It reads one snapshot, writes nothing and blocks no one; only on a distributed schema
// does it take turns with updates.
func (c *Client) Verify(ctx context.Context) (Verification, error) {
	v := Verification{Differences: []string{}}
	rows, err := c.store.Audit(ctx, func(tx *store.Tx) error {
		walks, problems, err := engine.Verify(ctx, tx, c.resources)
		v = Verification{tx.Vertices, tx.Edges, walks, append(v.Differences, problems...)}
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
