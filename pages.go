package rrwd

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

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
	return readPage(ctx, s, store.VertexPager, query)
}

// EdgePage returns a page of [Session.Edges], by source and target.
func (s *Session) EdgePage(ctx context.Context, query PageQuery) (Page[Edge], error) {
	page, err := readPage(ctx, s, store.EdgePager, query)
	edges := make([]Edge, len(page.Items))
	for i, edge := range page.Items {
		edges[i] = Edge(edge)
	}
	return Page[Edge]{edges, page.Next}, err
}

// WalkPage returns a page of [Session.Walks], by start and number.
func (s *Session) WalkPage(ctx context.Context, query PageQuery) (Page[Walk], error) {
	return readPage(ctx, s, store.WalkPager, query)
}

// ClusterPage returns a page of [Session.Clusters], by vertex and member.
func (s *Session) ClusterPage(ctx context.Context, query PageQuery) (Page[Membership], error) {
	return readPage(ctx, s, store.ClusterPager, query)
}

// CommunityPage returns a page of [Session.Communities].
func (s *Session) CommunityPage(ctx context.Context, query PageQuery) (Page[CommunityMember], error) {
	return readPage(ctx, s, store.CommunityPager, query)
}

func readPage[T any](ctx context.Context, s *Session, pager store.Pager[T], query PageQuery) (Page[T], error) {
	bounds, err := query.bounds()
	if err != nil {
		return Page[T]{}, err
	}
	rows, err := pager.Read(ctx, s.store, bounds)
	switch {
	case err != nil:
		return Page[T]{}, err
	case len(rows) > query.Limit:
		last := pager.Position(rows[query.Limit-1])
		return Page[T]{rows[:query.Limit], base64.RawURLEncoding.EncodeToString([]byte(last.Vertex + "\x00" + last.Within))}, nil
	case len(rows) == 0 && query.Vertex != "" && query.After == "":
		_, err = s.SameCluster(ctx, query.Vertex, DefaultLevel) // tells no rows from no vertex
	}
	return Page[T]{Items: rows}, err
}

// bounds take one row more than the page, which shows whether another follows.
func (q PageQuery) bounds() (store.Bounds, error) {
	const maxLimit = 1 << 30
	if q.Limit < 1 {
		return store.Bounds{}, fmt.Errorf("%w: limit must be at least 1, not %d", ErrInvalid, q.Limit)
	}
	bounds := store.Bounds{Last: strings.Repeat(string(utf8.MaxRune), MaxKeyBytes/utf8.UTFMax), Limit: min(q.Limit, maxLimit) + 1}
	if q.Vertex != "" {
		if err := validateKey("vertex", q.Vertex); err != nil {
			return store.Bounds{}, err
		}
		bounds.After.Vertex, bounds.Last = q.Vertex, q.Vertex
	}
	if q.After != "" {
		text, err := base64.RawURLEncoding.DecodeString(q.After)
		vertex, within, _ := strings.Cut(string(text), "\x00")
		if err != nil || validateQuestion(0, vertex, within) != nil || q.Vertex != "" && vertex != q.Vertex {
			return store.Bounds{}, fmt.Errorf("%w: after is not the next of an earlier page", ErrInvalid)
		}
		bounds.After = store.Position{Vertex: vertex, Within: within}
	}
	return bounds, nil
}
