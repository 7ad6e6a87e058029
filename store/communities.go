package store

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrNoCommunities means that communities are read before any have been computed.
var ErrNoCommunities = errors.New("no communities have been computed yet")

// CommunitySettings are the [Settings] of communities. They have no bearing on the walks.
type CommunitySettings struct {
	// Communities makes updates keep the communities fresh.
	Communities bool `json:"communities"`
	// Resolution scales the resolution that is fitted to the graph: higher gives smaller communities.
	Resolution float64 `json:"resolution"`
}

func (s *CommunitySettings) validateCommunities() error {
	const lowest, highest = 0.001, 1000.0
	return require(s.Resolution >= lowest && s.Resolution <= highest, "resolution must be %v to %v, not %v", lowest, highest, s.Resolution)
}

// A CommunityMember is a row of the communities view.
type CommunityMember struct {
	Vertex    string `json:"vertex"`
	Community int64  `json:"community"`
}

// A Community is a row of the community_sizes view.
type Community struct {
	ID      int64    `json:"community"`
	Size    int64    `json:"size"`
	Leaders []string `json:"leaders"` // up to five members, those with the most weight first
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

// CommunityStatus reads the community_status view.
func (s *Store) CommunityStatus(ctx context.Context) (CommunityStatus, error) {
	rows, _ := s.db.Query(ctx, s.queries["community_status"])
	status, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[CommunityStatus])
	return status, s.explain(err)
}

// Communities streams the communities view.
func (s *Store) Communities(ctx context.Context) iter.Seq2[CommunityMember, error] {
	return func(yield func(CommunityMember, error) bool) {
		stream(ctx, s, "communities", pgx.RowToStructByPos[CommunityMember])(func(member CommunityMember, err error) bool {
			return yield(member, s.explainCommunities(err))
		})
	}
}

// LargestCommunitiesFrom reads the n largest communities that follow one, if it has a size, after
// skipping some. It counts them all.
func (s *Store) LargestCommunitiesFrom(ctx context.Context, after Community, skip int64, n int) (communities []Community, total int, err error) {
	err = s.db.QueryRow(ctx, s.queries["community_sizes_from"], skip, n, after.Size, after.ID).Scan(&communities, &total)
	return communities, total, s.explainCommunities(err)
}

// SameCommunity reads the community of a vertex, or 0, and its members.
func (s *Store) SameCommunity(ctx context.Context, key string) (community int64, members []string, err error) {
	err = s.db.QueryRow(ctx, s.queries["same_community"], key).Scan(&community, &members)
	if errors.Is(err, pgx.ErrNoRows) {
		return 0, nil, unknownVertex(key)
	}
	return community, members, s.explainCommunities(err)
}

// CommunityEvents streams the community_events view, after an id.
func (s *Store) CommunityEvents(ctx context.Context, after int64) iter.Seq2[CommunityEvent, error] {
	return stream(ctx, s, "community_events", pgx.RowToStructByPos[CommunityEvent], after)
}

func (s *Store) explainCommunities(err error) error {
	if sqlState(err) == notInPrerequisiteState {
		return ErrNoCommunities
	}
	return s.explain(err)
}
