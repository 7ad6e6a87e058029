package rrwd

import (
	"context"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
)

// A Report says what an update did.
type Report struct {
	Changes     int64         `json:"changes"`      // taken from the queue and applied
	Rejected    int64         `json:"rejected"`     // moved to the rejected table instead
	Expired     int64         `json:"expired"`      // baskets that were older than max_age
	LateBaskets int64         `json:"late_baskets"` // expired baskets that were too old when they arrived
	Loaded      bool          `json:"loaded"`       // all of a followed table of baskets, edges or messages was read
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

// CrowdCounts say what an update did for crowd discovery.
type CrowdCounts struct {
	Snapshots int64 `json:"snapshots"`
	// The next four are the messages that reached the profiles in this update. Queued ones do so
	// when a snapshot or a preview is due.
	Counted int64 `json:"counted"`
	Empty   int64 `json:"empty"`    // nothing but stop words, links and symbols
	Resent  int64 `json:"resent"`   // their ids were known
	TooLate int64 `json:"too_late"` // older than active_for
}

// Update applies the queue and repairs the walks and clusters that it affects. It builds them all
// if they were never built, or if the settings have changed.
//
// An update is one transaction: readers see all of it or none, and writers never wait for it. A
// second update waits for the first. If ctx ends, nothing is applied and the queue stays.
func (c *Client) Update(ctx context.Context) (Report, error) {
	return c.run(ctx, engine.Job{})
}

// Init is [Client.Update], but computes every walk anew. It writes only what differs.
func (c *Client) Init(ctx context.Context) (Report, error) {
	return c.run(ctx, engine.Job{Rebuild: true})
}

func (c *Client) run(ctx context.Context, job engine.Job) (Report, error) {
	report, _, err := c.runJob(ctx, job)
	return report, err
}

func (c *Client) runJob(ctx context.Context, job engine.Job) (_ Report, passIsDue bool, _ error) {
	started := time.Now()
	endTurn, err := c.takeTurn(ctx)
	if err != nil {
		return Report{}, false, err
	}
	defer endTurn()
	result, err := c.engine.Run(ctx, job)
	if err != nil {
		return Report{}, false, err
	}
	return report(result, started), result.Communities.PassIsDue, nil
}

func report(r engine.Result, started time.Time) Report {
	return Report{
		Changes: r.Changes, Rejected: r.Rejected, Expired: r.Expired, LateBaskets: r.Late, Loaded: r.Loaded || r.LoadedMessages,
		Rebuilt: r.Rebuilt, Walks: r.Walks, LongestWalk: r.LongestWalk, Vertices: r.Size.Vertices, Edges: r.Size.Edges,
		Crowds: CrowdCounts(r.Crowds), Duration: time.Since(started), CommunitiesSkipped: r.Communities.Skipped, ClockHeld: r.State.Events.Held,
	}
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
	v, err := c.engine.Verify(ctx)
	if err != nil {
		return Verification{}, err
	}
	return Verification{v.Size.Vertices, v.Size.Edges, v.Walks, append([]string{}, v.Differences...)}, nil
}
