package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// A Position is the place of a row in a view that is sorted by vertex: that vertex, and what sorts
// the row among the vertex's own. With no Within, it comes before all of those.
type Position struct{ Vertex, Within string }

// Bounds select the first Limit rows after a position, among the vertices up to Last.
type Bounds struct {
	After Position
	Last  string
	Limit int
}

// A Pager reads one view a page at a time.
type Pager[T any] struct {
	query    string
	scan     pgx.RowToFunc[T]
	Position func(T) Position
}

// The views that can be read in pages.
var (
	VertexPager  = Pager[string]{"vertex_page", pgx.RowTo[string], func(key string) Position { return Position{key, key} }}
	EdgePager    = Pager[Edge]{"edge_page", pgx.RowToStructByPos[Edge], func(e Edge) Position { return Position{e.Source, e.Target} }}
	ClusterPager = Pager[Membership]{"cluster_page", pgx.RowToStructByPos[Membership], func(m Membership) Position {
		return Position{m.Vertex, m.Key}
	}}
	CommunityPager = Pager[CommunityMember]{"community_page", pgx.RowToStructByPos[CommunityMember], func(m CommunityMember) Position {
		return Position{m.Vertex, m.Vertex}
	}}
	WalkPager = Pager[Walk]{"walk_page", pgx.RowToStructByPos[Walk], func(w Walk) Position {
		return Position{w.Start, fmt.Sprintf("%04d", w.Number)}
	}}
)

// Read returns the rows within some bounds.
func (p Pager[T]) Read(ctx context.Context, s *Store, bounds Bounds) ([]T, error) {
	query := s.queries[p.query]
	if variant, exists := s.queries[p.query+"_of_shards"]; exists {
		if distributed, err := s.isDistributed(ctx); err != nil {
			return nil, err
		} else if distributed {
			query = variant
		}
	}
	rows, _ := s.db.Query(ctx, query, bounds.After.Vertex, bounds.After.Within, bounds.Last, bounds.Limit)
	page, err := pgx.CollectRows(rows, p.scan)
	return page, s.explainCommunities(err)
}
