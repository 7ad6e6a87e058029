package rrwd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/rrwd/rrwd/internal/engine/communities"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A Community is a row of the community_sizes view.
type Community struct {
	ID      int64    `json:"community"`
	Size    int64    `json:"size"`
	Leaders []string `json:"leaders"` // up to five members, those with the most weight first
}

// A CommunityMember is a row of the communities view.
type CommunityMember struct {
	Vertex    string `json:"vertex"`
	Community int64  `json:"community"`
}

// A CommunityEvent is a row of the community_events view.
type CommunityEvent struct {
	ID        int64     `json:"id"`
	At        time.Time `json:"at"`
	Community int64     `json:"community"`
	Event     string    `json:"event"`           // born, split, merged or ended
	Other     int64     `json:"other,omitempty"` // what it split from or merged into
}

// CommunityStatus is the row of the community_status view.
type CommunityStatus struct {
	ComputedAt *time.Time `json:"computed_at"` // of the last full pass; nil before the first
	Resolution float64    `json:"resolution"`  // that it used
	Modularity float64    `json:"modularity"`  // that it reached, on cosine weights at resolution 1
	Changes    int64      `json:"changes"`     // of edges and vertices since
	Stale      bool       `json:"stale"`       // another pass is due
}

// ErrNoCommunities means that [Client.UpdateCommunities] has to run first, or an update with the
// setting communities.
var ErrNoCommunities = errors.New("no communities have been computed yet")

// A Pass says when and how [Client.UpdateCommunities] runs a full pass.
type Pass int

// The kinds of pass.
const (
	PassIfStale Pass = iota // only if one is due, and from the stored communities
	PassNow                 // from the stored communities
	PassAfresh              // from the graph alone; only ids carry over
)

// UpdateCommunities brings the communities up to date with the graph as of the last update; before
// the first it does nothing. A pass is one transaction, and takes turns with updates. On a standby,
// or for a role that only reads, [PassIfStale] leaves the stored communities and returns them as stale.
//
// Communities give each vertex one group. Unlike clusters they depend on history, on purpose: a
// vertex stays where it is unless it has a clear reason to move.
func (c *Client) UpdateCommunities(ctx context.Context, pass Pass) (CommunityStatus, error) {
	// If nothing is due, a reader needs neither the lock nor the right to write.
	status, err := c.CommunityStatus(ctx)
	if err != nil || pass == PassIfStale && !status.Stale {
		return status, err
	}
	err = c.engine.PassOverCommunities(ctx, pass != PassIfStale, pass == PassAfresh)
	switch {
	case pass == PassIfStale && store.MayNotWrite(err) && status.ComputedAt != nil:
		return status, nil
	case pass == PassIfStale && store.MayNotWrite(err):
		return status, fmt.Errorf("%w, and computing them writes: %w", ErrNoCommunities, err)
	case err != nil:
		return CommunityStatus{}, err
	}
	return c.CommunityStatus(ctx)
}

// CommunityStatus describes the last full pass, and says whether another is due.
func (s *Session) CommunityStatus(ctx context.Context) (CommunityStatus, error) {
	return oneRow[CommunityStatus](ctx, s, queries.CommunityStatus)
}

// Communities yields each vertex with its stored community, or [ErrNoCommunities].
func (s *Session) Communities(ctx context.Context) iter.Seq2[CommunityMember, error] {
	return func(yield func(CommunityMember, error) bool) {
		streamRows[CommunityMember](ctx, s, queries.Communities)(func(member CommunityMember, err error) bool {
			return yield(member, explainCommunities(err))
		})
	}
}

// LargestCommunities returns the n largest communities, or all if n is 0, by size and then id.
func (s *Session) LargestCommunities(ctx context.Context, n int) ([]Community, error) {
	communities, _, err := s.LargestCommunitiesFrom(ctx, 0, cmp.Or(n, math.MaxInt))
	return communities, err
}

// LargestCommunitiesFrom returns a page of [Session.LargestCommunities]: n of them after skipping
// some, and the number of all.
func (s *Session) LargestCommunitiesFrom(ctx context.Context, skip int64, n int) (communities []Community, total int, err error) {
	return s.communitiesAfter(ctx, Community{}, skip, n)
}

// LargestCommunitiesAfter is [Session.LargestCommunitiesFrom] for the page that follows a community,
// or with the zero value the first. Changes to the earlier pages do not shift it.
func (s *Session) LargestCommunitiesAfter(ctx context.Context, last Community, n int) (communities []Community, total int, err error) {
	return s.communitiesAfter(ctx, last, 0, n)
}

func (s *Session) communitiesAfter(ctx context.Context, last Community, skip int64, n int) (communities []Community, total int, err error) {
	if skip < 0 || n < 0 {
		return nil, 0, fault.Invalid("a number of communities must not be negative")
	}
	_, err = store.Scan(ctx, s.db, queries.CommunitySizesFrom, []any{skip, n, last.Size, last.ID}, &communities, &total)
	return communities, total, explainCommunities(err)
}

// SameCommunity returns the community of a vertex, and all its members in byte order. A vertex that
// came after the last pass, with the setting communities off, has community 0 and no members.
func (s *Session) SameCommunity(ctx context.Context, key string) (community int64, members []string, err error) {
	if err := validateKey("vertex", key); err != nil {
		return 0, nil, err
	}
	found, err := store.Scan(ctx, s.db, queries.SameCommunity, []any{key}, &community, &members)
	if err == nil && !found {
		return 0, nil, fault.UnknownVertex(key)
	}
	return community, members, explainCommunities(err)
}

// CommunityEvents yields, in order, the events whose ID is above after.
func (s *Session) CommunityEvents(ctx context.Context, after int64) iter.Seq2[CommunityEvent, error] {
	return streamRows[CommunityEvent](ctx, s, queries.CommunityEvents, after)
}

// explainCommunities knows the error that the views raise before the first pass.
func explainCommunities(err error) error {
	if store.SQLState(err) == store.NotInPrerequisiteState {
		return ErrNoCommunities
	}
	return err
}

// MaxSteps is the length at which a walk ends even if it could go on.
const MaxSteps = 64

var _ = [1]int{}[MaxSteps-rrw.MaxSteps] // which compiles only while the two agree

// A ComponentMember is a vertex and the smallest key, in byte order, of its component.
type ComponentMember struct {
	Vertex    string `json:"vertex"`
	Component string `json:"component"`
}

// Components yields every vertex with its component cluster for a step from 1 to [MaxSteps]: the
// connected components of the edges that any walk used at that step or later, whichever way. A
// vertex on no such edge is alone in its component. They are computed from one snapshot. On
// a distributed schema, updates wait until the loop ends.
func (c *Client) Components(ctx context.Context, step int) iter.Seq2[ComponentMember, error] {
	if step < 1 || step > MaxSteps {
		return seq.Failed[ComponentMember](fault.Invalid("step must be 1 to %d, not %d", MaxSteps, step))
	}
	return seq.Map(c.engine.Components(ctx, step), func(m communities.ComponentMember) ComponentMember { return ComponentMember(m) })
}
