package rrwd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/store"
)

type (
	// A Community is the id, size and leading members of one.
	Community = store.Community
	// A CommunityMember is a row of the communities view.
	CommunityMember = store.CommunityMember
	// A CommunityEvent is the beginning or the end of a community.
	CommunityEvent = store.CommunityEvent
	// CommunityStatus describes the last full pass, and says whether another is due.
	CommunityStatus = store.CommunityStatus
	// CommunitySettings are the part of the [Settings] that is about communities.
	CommunitySettings = store.CommunitySettings
)

var (
	// ErrNoCommunities means that [Client.UpdateCommunities] has to run first, or an update with the
	// setting communities.
	ErrNoCommunities = store.ErrNoCommunities
	// ErrMemory means that [Options.Memory] is under the 256 bytes a vertex that communities and
	// components need.
	ErrMemory = engine.ErrMemory
)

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
	err = c.store.Update(ctx, c.wait, func(tx *store.Tx) error {
		return engine.Communities(ctx, tx, c.resources, pass != PassIfStale, pass == PassAfresh)
	})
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
	return s.store.CommunityStatus(ctx)
}

// Communities yields each vertex with its stored community, or [ErrNoCommunities].
func (s *Session) Communities(ctx context.Context) iter.Seq2[CommunityMember, error] {
	return s.store.Communities(ctx)
}

// LargestCommunities returns the n largest communities, or all if n is 0, by size and then id.
func (s *Session) LargestCommunities(ctx context.Context, n int) ([]Community, error) {
	communities, _, err := s.LargestCommunitiesFrom(ctx, 0, cmp.Or(n, math.MaxInt))
	return communities, err
}

// LargestCommunitiesFrom returns a page of [Session.LargestCommunities]: n of them after skipping
// some, and the number of all.
func (s *Session) LargestCommunitiesFrom(ctx context.Context, skip int64, n int) (communities []Community, total int, err error) {
	if skip < 0 || n < 0 {
		return nil, 0, fmt.Errorf("%w: a number of communities must not be negative", ErrInvalid)
	}
	return s.store.LargestCommunitiesFrom(ctx, Community{}, skip, n)
}

// LargestCommunitiesAfter is [Session.LargestCommunitiesFrom] for the page that follows a community,
// or with the zero value the first. Changes to the earlier pages do not shift it.
func (s *Session) LargestCommunitiesAfter(ctx context.Context, last Community, n int) (communities []Community, total int, err error) {
	if n < 0 {
		return nil, 0, fmt.Errorf("%w: a number of communities must not be negative", ErrInvalid)
	}
	return s.store.LargestCommunitiesFrom(ctx, last, 0, n)
}

// SameCommunity returns the community of a vertex, and all its members in byte order. A vertex that
// came after the last pass, with the setting communities off, has community 0 and no members.
func (s *Session) SameCommunity(ctx context.Context, key string) (community int64, members []string, err error) {
	if err := validateKey("vertex", key); err != nil {
		return 0, nil, err
	}
	return s.store.SameCommunity(ctx, key)
}

// CommunityEvents yields, in order, the events whose ID is above after.
func (s *Session) CommunityEvents(ctx context.Context, after int64) iter.Seq2[CommunityEvent, error] {
	return s.store.CommunityEvents(ctx, after)
}
