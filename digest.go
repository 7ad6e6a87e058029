package rrwd

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/rrwd/rrwd/internal/digest"
	"github.com/rrwd/rrwd/internal/fault"
)

// DefaultDigestLimit is the default of [DigestOptions.Limit].
const DefaultDigestLimit = 15

// DigestOptions say what a digest covers. The zero value is the last day of updates.
type DigestOptions struct {
	// Since and Until choose the updates after the one time and up to the other, by the schema's
	// clock. Without Until, they run to the last.
	Since, Until time.Time
	// Period is used if Since is zero. It is counted back from Until, or else from the schema's present. The
	// default is a day.
	Period time.Duration
	// After, if set, is used in place of Since and Period. It chooses the updates after a cursor, such as an
	// earlier digest's Last.
	After *int64
	// Vertex, if set, keeps to the cluster of one vertex.
	Vertex string
	// Flickers also lists the changes that are flickers (see [NetChange]), after the others.
	Flickers bool
	// Limit is the most changes to list, and the most rising vertices.
	Limit int
	// Skip leaves out the first of both lists.
	Skip int
	// OnlyFlickers lists no other changes.
	OnlyFlickers bool
}

// Validate reports options that no digest could follow.
func (o DigestOptions) Validate() error {
	switch {
	case o.Limit < 0 || o.Period < 0:
		return fault.Invalid("neither the limit nor the period may be negative")
	case o.Skip < 0:
		return fault.Invalid("skip must not be negative")
	case !o.Until.IsZero() && !o.Since.Before(o.Until):
		return fault.Invalid("since must be before until")
	case o.Vertex != "":
		return validateKey("vertex", o.Vertex)
	}
	return nil
}

// A Span is a run of updates with no rebuild among them, so the feed has all that they did.
type Span struct {
	After int64     `json:"after"` // the update before the first
	Last  int64     `json:"last"`  // equals After if there are none
	From  time.Time `json:"from,omitzero"`
	To    time.Time `json:"to,omitzero"`
	// Cut says that the span begins later than was asked for, because of a rebuild or of keep_changes.
	Cut bool `json:"cut"`
}

// A Digest is what some updates did, ranked for a person.
type Digest struct {
	Span
	Changes  []NetChange    `json:"changes"`  // those that matter most come first
	Rising   []RisingVertex `json:"rising"`   // likewise
	Lasting  int64          `json:"lasting"`  // pairs that changed and are no flickers, listed or not
	Flickers int64          `json:"flickers"` // likewise, those that are
	Risers   int64          `json:"risers"`   // vertices that are new or rising, listed or not
}

// A NetChange is how a pair stood before its first change in a span, and after its last, which
// gives it its time. Each pair has one, and its more active end is the Vertex.
type NetChange struct {
	ClusterChange
	// Flicker says that the pair ended at the level where it began, or that few walks supported it.
	Flicker bool `json:"flicker"`
	// Score is what changes are ranked by. Its scale may differ between releases.
	Score float64 `json:"score"`
	// Together is [Explanation.Together] for the pair as of the last update, even if the span ends earlier.
	Together float64 `json:"together"`
}

// A RisingVertex is new, or has gained far more than its usual share of baskets, or of edges that
// became heavier.
type RisingVertex struct {
	Key      string  `json:"vertex"`
	New      bool    `json:"new"`
	Gains    int64   `json:"gains"`
	Expected float64 `json:"expected"` // from its share of all gains before the span
}

// Digest sums up the feed for a person. It reads one snapshot. Its memory grows with the limit and
// with the number of active vertices, but not with that of changes.
func (c *Client) Digest(ctx context.Context, options DigestOptions) (Digest, error) {
	if err := options.Validate(); err != nil {
		return Digest{}, err
	}
	options.Limit = cmp.Or(options.Limit, DefaultDigestLimit)
	d, err := digest.Make(ctx, c.db, digest.Options(options))
	if err != nil {
		return Digest{}, err
	}
	changes := mapSlice(d.Changes, func(c digest.NetChange) NetChange {
		return NetChange{ClusterChange{c.UpdateID, c.At, c.Vertex, c.Member, Tie(c.Old), Tie(c.New)}, c.Flicker, c.Score, c.Together}
	})
	rising := mapSlice(d.Rising, func(v digest.RisingVertex) RisingVertex { return RisingVertex(v) })
	return Digest{Span(d.Span), changes, rising, d.Lasting, d.Flickers, d.Risers}, nil
}

// WatchDigests yields a digest, and then one of what is new whenever there have been further
// updates. It waits and ends as [Session.FollowChanges] does.
func (c *Client) WatchDigests(ctx context.Context, options DigestOptions, interval time.Duration) iter.Seq2[Digest, error] {
	return func(yield func(Digest, error) bool) {
		for next := options; ; {
			d, err := c.Digest(ctx, next)
			if !yield(d, err) || err != nil {
				return
			}
			last := d.Last
			next.After, next.Until = &last, time.Time{}
			if err := awaitChange(ctx, c.newestUpdate, last, interval); err != nil {
				yield(Digest{}, err)
				return
			}
		}
	}
}
