package rrwd

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// A PageQuery asks for some rows of a view, which come by vertex in byte order. Unlike an iterator,
// paging holds no connection in between; each page is of its own snapshot, and a row that exists
// throughout comes exactly once.
type PageQuery struct {
	// Vertex, if set, asks for its rows only. A key that is no vertex gives [ErrUnknownVertex].
	Vertex string
	// After is the Next of the page before, or empty for the first.
	After string
	// Limit is the most rows in the page, at least 1.
	Limit int
}

// A Page is some rows of a view.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty"` // empty on the last page
}

// VertexPage returns a page of [Session.Vertices].
func (s *Session) VertexPage(ctx context.Context, query PageQuery) (Page[string], error) {
	return vertexPager.read(ctx, s, query)
}

// EdgePage returns a page of [Session.Edges], by source and target.
func (s *Session) EdgePage(ctx context.Context, query PageQuery) (Page[Edge], error) {
	return edgePager.read(ctx, s, query)
}

// WalkPage returns a page of [Session.Walks], by start and number.
func (s *Session) WalkPage(ctx context.Context, query PageQuery) (Page[Walk], error) {
	return walkPager.read(ctx, s, query)
}

// ClusterPage returns a page of [Session.Clusters], by vertex and member.
func (s *Session) ClusterPage(ctx context.Context, query PageQuery) (Page[Membership], error) {
	return clusterPager.read(ctx, s, query)
}

// CommunityPage returns a page of [Session.Communities].
func (s *Session) CommunityPage(ctx context.Context, query PageQuery) (Page[CommunityMember], error) {
	return communityPager.read(ctx, s, query)
}

// A position is the place of a row in a view that is sorted by vertex. within orders the rows of one
// vertex, and the empty string comes before all of them.
type position struct{ vertex, within string }

// A pager reads one view a page at a time.
type pager[T any] struct {
	query    sql.Query
	onShards sql.Query // takes its place on a distributed schema, if set
	scan     pgx.RowToFunc[T]
	position func(T) position
}

var (
	vertexPager = pager[string]{queries.VertexPage, "", pgx.RowTo[string], func(key string) position { return position{key, key} }}
	edgePager   = pager[Edge]{queries.EdgePage, "", pgx.RowToStructByPos[Edge], func(e Edge) position {
		return position{e.Source, e.Target}
	}}
	walkPager = pager[Walk]{queries.WalkPage, queries.WalkPageOfShards, pgx.RowToStructByPos[Walk], func(w Walk) position {
		return position{w.Start, fmt.Sprintf("%04d", w.Number)}
	}}
	clusterPager = pager[Membership]{queries.ClusterPage, "", pgx.RowToStructByPos[Membership], func(m Membership) position {
		return position{m.Vertex, m.Key}
	}}
	communityPager = pager[CommunityMember]{queries.CommunityPage, "", pgx.RowToStructByPos[CommunityMember], func(m CommunityMember) position {
		return position{m.Vertex, m.Vertex}
	}}
)

func (p pager[T]) read(ctx context.Context, s *Session, q PageQuery) (Page[T], error) {
	after, lastVertex, err := q.bounds()
	if err != nil {
		return Page[T]{}, err
	}
	query := p.query
	if p.onShards != "" {
		if distributed, err := store.IsDistributed(ctx, s.db); err != nil {
			return Page[T]{}, err
		} else if distributed {
			query = p.onShards
		}
	}
	// One row more than the page shows whether another follows.
	const maxLimit = 1 << 30
	rows, err := store.All(ctx, s.db, p.scan, query, after.vertex, after.within, lastVertex, min(q.Limit, maxLimit)+1)
	switch {
	case err != nil:
		return Page[T]{}, explainCommunities(err)
	case len(rows) > q.Limit:
		last := p.position(rows[q.Limit-1])
		return Page[T]{rows[:q.Limit], base64.RawURLEncoding.EncodeToString([]byte(last.vertex + "\x00" + last.within))}, nil
	case len(rows) == 0 && q.Vertex != "" && q.After == "":
		_, err = s.SameCluster(ctx, q.Vertex, DefaultLevel) // fails if the key is no vertex
	}
	return Page[T]{Items: rows}, err
}

// bounds returns the position after which the page begins, and the last vertex that it may have.
func (q PageQuery) bounds() (after position, lastVertex string, _ error) {
	if q.Limit < 1 {
		return after, "", fault.Invalid("limit must be at least 1, not %d", q.Limit)
	}
	lastVertex = strings.Repeat(string(utf8.MaxRune), MaxKeyBytes/utf8.UTFMax)
	if q.Vertex != "" {
		if err := validateKey("vertex", q.Vertex); err != nil {
			return after, "", err
		}
		after.vertex, lastVertex = q.Vertex, q.Vertex
	}
	if q.After != "" {
		text, err := base64.RawURLEncoding.DecodeString(q.After)
		after.vertex, after.within, _ = strings.Cut(string(text), "\x00")
		if err != nil || validateQuestion(0, after.vertex, after.within) != nil || q.Vertex != "" && after.vertex != q.Vertex {
			return after, "", fault.Invalid("after is not the next of an earlier page")
		}
	}
	return after, lastVertex, nil
}
