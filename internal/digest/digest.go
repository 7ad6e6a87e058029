// Package digest sums up the feed for a person: the net change of each pair, ranked by how much it
// matters, and the vertices that are new or rising.
package digest

import (
	"cmp"
	"context"
	"time"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// Options say what a digest covers. The root package's DigestOptions describes the fields.
type Options struct {
	Since, Until time.Time
	Period       time.Duration
	After        *int64
	Vertex       string
	Flickers     bool
	Limit, Skip  int
	OnlyFlickers bool
}

// A Digest is what some updates did. The root package's type of that name describes the fields.
type Digest struct {
	Span                      graphstore.Span
	Changes                   []NetChange
	Rising                    []RisingVertex
	Lasting, Flickers, Risers int64
}

// A NetChange is how a pair stood before its first change in a span, and after its last.
type NetChange struct {
	UpdateID        int64
	At              time.Time
	Vertex, Member  string
	Old, New        codec.MemberState
	Flicker         bool
	Score, Together float64
}

// A RisingVertex is new, or has gained far more than its usual share.
type RisingVertex struct {
	Key      string
	New      bool
	Gains    int64
	Expected float64
}

// Make reads a digest from one snapshot.
func Make(ctx context.Context, db *store.DB, options Options) (Digest, error) {
	d := digester{options: options}
	err := db.Read(ctx, func(tx *store.Tx, state store.State) error {
		if !state.Settings.Feed {
			return fault.ErrFeedOff
		}
		d.feed, d.state = graphstore.Feed{Tx: tx}, state
		return d.run(ctx)
	})
	return d.digest, err
}

// A digester makes one digest.
type digester struct {
	feed    graphstore.Feed
	state   store.State
	options Options
	only    *rrw.ID          // the id of Options.Vertex, or nil for all vertices
	gains   map[rrw.ID]int64 // in the digest's span
	digest  Digest
}

func (d *digester) run(ctx context.Context) (err error) {
	if d.options.Vertex != "" {
		d.only = new(rrw.ID)
		if *d.only, err = d.feed.LoggedVertex(ctx, d.options.Vertex); err != nil {
			return err
		}
	}
	d.digest.Span, err = d.findSpan(ctx)
	if err != nil || d.digest.Span.After == d.digest.Span.Last {
		return err
	}
	if d.gains, err = d.feed.Activity(ctx, d.digest.Span); err != nil {
		return err
	}
	if err := d.rankChanges(ctx); err != nil {
		return err
	}
	return d.rankRising(ctx)
}

const day = 24 * time.Hour

func (d *digester) findSpan(ctx context.Context) (graphstore.Span, error) {
	o := d.options
	last, to, err := d.feed.LastUpdate(ctx, o.Until)
	switch {
	case err != nil || last == 0:
		newest := d.state.UpdateID - 1
		return graphstore.Span{After: newest, Last: newest, Cut: newest > 0}, err
	case o.After != nil:
		return d.feed.SpanBack(ctx, last, to, *o.After, time.Time{})
	case o.Since.IsZero() && o.Until.IsZero():
		o.Since = d.state.Clock().Now().Add(-cmp.Or(o.Period, day))
	case o.Since.IsZero():
		o.Since = o.Until.Add(-cmp.Or(o.Period, day))
	}
	return d.feed.SpanBack(ctx, last, to, 0, o.Since)
}
