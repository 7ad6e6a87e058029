package server

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"github.com/rrwd/rrwd"
)

// Paging is the parameters of every read that may be long.
type Paging struct {
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"10000" doc:"the most items in the answer"`
	After string `query:"after" doc:"the next of the page before"`
}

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
		page, err := list(read(ctx, after, in.Limit+1))
		if len(page.Items) > in.Limit {
			page = rrwd.Page[T]{Items: page.Items[:in.Limit], Next: encodeCursor(position(page.Items[in.Limit-1]))}
		}
		return page, err
	})
}

// A Slice is a page of a list whose length is known.
type Slice[T any] struct {
	rrwd.Page[T]
	Total int `json:"total"`
}

// slice cuts a page out of a whole list.
func slice[T any](p Paging, all []T, err error) (Slice[T], error) {
	if err != nil {
		return Slice[T]{}, err
	}
	from, err := decodeCursor[uint32](p.After)
	rest := all[min(int(from), len(all)):]
	return sliceAt(from, rest[:min(p.Limit, len(rest))], len(all)), err
}

// sliceAt is the page of the items that stand at a position in their list.
func sliceAt[T any](from uint32, items []T, total int) Slice[T] {
	page, _ := list(items, nil)
	if next := int(from) + len(items); next < total {
		page.Next = encodeCursor(next)
	}
	return Slice[T]{page, total}
}

// list is a page that holds all there is.
func list[T any](items []T, err error) (rrwd.Page[T], error) {
	return rrwd.Page[T]{Items: append([]T{}, items...)}, err
}

func encodeCursor(position any) string {
	text, _ := json.Marshal(position) // positions are numbers and times
	return base64.RawURLEncoding.EncodeToString(text)
}

func decodeCursor[Position any](cursor string) (position Position, err error) {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if cursor != "" && (err != nil || json.Unmarshal(text, &position) != nil) {
		return position, fmt.Errorf("%w: after is not the next of an earlier page", rrwd.ErrInvalid)
	}
	return position, nil
}
