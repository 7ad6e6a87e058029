package rrwd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// DefaultDigestLimit is the default of [DigestOptions.Limit].
const DefaultDigestLimit = 15

// DigestOptions say what a digest covers. The zero value is the last day of updates.
type DigestOptions struct {
	// Since and Until choose the updates after the one time and up to the other, by the schema's
	// clock. Without Until, they run to the last.
	Since, Until time.Time
	// Period stands in for Since: it is counted back from Until, or else from the schema's present.
	// The default is a day.
	Period time.Duration
	// After stands in for both: it chooses the updates after a cursor, such as an earlier digest's Last.
	After *int64
	// Vertex, if set, keeps to the cluster of one vertex.
	Vertex string
	// Flickers lists those too, after the other changes.
	Flickers bool
	// Limit is the most changes to list, and the most rising vertices.
	Limit int
}

// Validate reports options that no digest could follow.
func (o DigestOptions) Validate() error {
	switch {
	case o.Limit < 0 || o.Period < 0:
		return fmt.Errorf("%w: neither the limit nor the period may be negative", ErrInvalid)
	case !o.Until.IsZero() && !o.Since.Before(o.Until):
		return fmt.Errorf("%w: since must be before until", ErrInvalid)
	case o.Vertex != "":
		return validateKey("vertex", o.Vertex)
	}
	return nil
}

// A Span is a run of updates with no rebuild among them, so the feed has all that they did.
type Span = store.Span

// A Digest is what some updates did, ranked for a person.
type Digest struct {
	Span
	Changes  []NetChange    `json:"changes"`  // those that matter most come first
	Rising   []RisingVertex `json:"rising"`   // likewise
	Lasting  int64          `json:"lasting"`  // pairs that changed and are no flickers, listed or not
	Flickers int64          `json:"flickers"` // likewise, those that are
}

// A NetChange is how a pair stood before its first change in a span, and after its last, which
// gives it its time. Each pair has one, and its more active end is the Vertex.
type NetChange struct {
	ClusterChange
	// Flicker says that the pair ended at the level where it began, or that few walks supported it.
	Flicker bool `json:"flicker"`
	// Score is what changes are ranked by. Its scale may differ between releases.
	Score float64 `json:"score"`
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
	d := digester{options: options, digest: Digest{Changes: []NetChange{}, Rising: []RisingVertex{}}}
	err := c.store.Read(ctx, func(tx *store.Tx) error {
		d.tx = tx
		return d.run(ctx)
	})
	if err != nil {
		return Digest{}, err
	}
	return d.digest, nil
}

// WatchDigests yields a digest, and then one of what is new whenever there have been further
// updates. It waits and ends as [Session.FollowChanges] does.
func (c *Client) WatchDigests(ctx context.Context, options DigestOptions, interval time.Duration) iter.Seq2[Digest, error] {
	return func(yield func(Digest, error) bool) {
		for next := options; ; {
			digest, err := c.Digest(ctx, next)
			if !yield(digest, err) || err != nil {
				return
			}
			last := digest.Last
			next.After, next.Until = &last, time.Time{}
			if err := c.awaitUpdate(ctx, last, interval); err != nil {
				yield(Digest{}, err)
				return
			}
		}
	}
}

// A digester makes one digest.
type digester struct {
	tx      *store.Tx
	options DigestOptions
	only    *rrw.ID          // the vertex of the options
	gains   map[rrw.ID]int64 // in the digest's span
	digest  Digest
}

func (d *digester) run(ctx context.Context) (err error) {
	if d.options.Vertex != "" {
		d.only = new(rrw.ID)
		if *d.only, err = d.tx.LoggedVertex(ctx, d.options.Vertex); err != nil {
			return err
		}
	}
	if d.digest.Span, err = d.findSpan(ctx); err != nil || d.digest.After == d.digest.Last {
		return err
	}
	if d.gains, err = d.tx.Activity(ctx, d.digest.Span); err != nil {
		return err
	}
	if err := d.rankChanges(ctx); err != nil {
		return err
	}
	return d.rankRising(ctx)
}

const day = 24 * time.Hour

func (d *digester) findSpan(ctx context.Context) (Span, error) {
	o := d.options
	last, to, err := d.tx.LastUpdate(ctx, o.Until)
	switch {
	case err != nil || last == 0:
		newest := d.tx.UpdateID - 1
		return Span{After: newest, Last: newest, Cut: newest > 0}, err
	case o.After != nil:
		return d.tx.SpanBack(ctx, last, to, *o.After, time.Time{})
	case o.Since.IsZero() && o.Until.IsZero():
		o.Since = d.tx.Now().Add(-cmp.Or(o.Period, day))
	case o.Since.IsZero():
		o.Since = o.Until.Add(-cmp.Or(o.Period, day))
	}
	return d.tx.SpanBack(ctx, last, to, 0, o.Since)
}
