package server

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"sort"

	"github.com/rrwd/rrwd"
)

// Paging is the parameters of every read that may be long.
type Paging struct {
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"10000" doc:"the most items in the answer"`
	After string `query:"after" doc:"the next of the page before"`
}

// Window is the parameters of every read of a ranking that a person pages through.
type Window struct {
	Top
	Skip int `query:"skip" minimum:"0" maximum:"1000000" doc:"the items to pass over first"`
}

func (w Window) window() rrwd.Window { return rrwd.Window{Skip: w.Skip, Limit: w.Limit} }

// end is how much of a ranking the window needs.
func (w Window) end() int { return w.Skip + w.Limit }

// skipped cuts the window out of the start of a ranking.
func skipped[T any](w Window, items []T) []T { return items[min(w.Skip, len(items)):] }

type viewQuery struct {
	Vertex string `query:"vertex" doc:"only the rows of this vertex"`
	Paging
}

// getView registers a read of a view that is sorted by vertex.
func getView[T any](a api, path, summary string, read func(context.Context, rrwd.PageQuery) (rrwd.Page[T], error)) {
	get(a, path, summary, func(ctx context.Context, in *viewQuery) (rrwd.Page[T], error) {
		return read(ctx, rrwd.PageQuery{Vertex: in.Vertex, After: in.After, Limit: in.Limit})
	})
}

// getAfter registers a read that returns the first n rows after a position.
func getAfter[T, Position any](a api, path, summary string, read func(context.Context, Position, int) ([]T, error), position func(T) Position) {
	get(a, path, summary, func(ctx context.Context, in *Paging) (rrwd.Page[T], error) {
		after, err := decodeCursor[Position](in.After)
		if err != nil {
			return rrwd.Page[T]{}, err
		}
		items, err := read(ctx, after, in.Limit+1)
		return firstPage(items, in.Limit, position), err
	})
}

// A Slice is a page of a list whose length is known.
type Slice[T any] struct {
	rrwd.Page[T]
	Total int `json:"total"`
}

// A rank is an item's place in a list. Unlike an offset, it stays valid when items are added or removed.
type rank struct {
	First, Second int64
	Key           string
}

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.First, other.First), cmp.Compare(r.Second, other.Second), cmp.Compare(r.Key, other.Key))
}

// pageAfter cuts a page out of a whole list, which is sorted by rank.
func pageAfter[T any](p Paging, all []T, rankOf func(T) rank) (Slice[T], error) {
	after, err := decodeCursor[*rank](p.After)
	rest := all
	if after != nil {
		rest = all[sort.Search(len(all), func(i int) bool { return rankOf(all[i]).compare(*after) > 0 }):]
	}
	return Slice[T]{firstPage(rest, p.Limit, rankOf), len(all)}, err
}

// firstPage returns up to limit items. If there are more, its cursor is the position of its last item.
func firstPage[T, Position any](items []T, limit int, position func(T) Position) rrwd.Page[T] {
	page, _ := singlePage(items[:min(limit, len(items))], nil)
	if len(items) > limit {
		page.Next = encodeCursor(position(items[limit-1]))
	}
	return page
}

// singlePage returns all items as one page.
func singlePage[T any](items []T, err error) (rrwd.Page[T], error) {
	return rrwd.Page[T]{Items: append([]T{}, items...)}, err
}

func encodeCursor(position any) string {
	text, _ := json.Marshal(position) // positions are numbers, times and keys
	return base64.RawURLEncoding.EncodeToString(text)
}

func decodeCursor[Position any](cursor string) (position Position, err error) {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if cursor != "" && (err != nil || json.Unmarshal(text, &position) != nil) {
		return position, fmt.Errorf("%w: after is not the next of an earlier page", rrwd.ErrInvalid)
	}
	return position, nil
}
