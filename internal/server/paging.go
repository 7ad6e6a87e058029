package server

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/rrwd/rrwd"
)

// Paging is the parameters of every read that may be long.
type Paging struct {
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"10000" doc:"the most items in the answer"`
	After string `query:"after" doc:"the next of the page before"`
}

// getView registers a read of a view that is sorted by vertex.
func getView[T any](a api, path, summary string, read func(context.Context, rrwd.PageQuery) (rrwd.Page[T], error)) {
	get(a, path, summary, func(ctx context.Context, in *struct {
		Vertex string `query:"vertex" doc:"only the rows of this vertex"`
		Paging
	},
	) (rrwd.Page[T], error) {
		return read(ctx, rrwd.PageQuery{Vertex: in.Vertex, After: in.After, Limit: in.Limit})
	})
}

// A Slice is a page of a list whose length is known.
type Slice[T any] struct {
	rrwd.Page[T]
	Total int `json:"total"`
}

// slice cuts a page out of a whole list.
func slice[T any](p Paging, all []T) (Slice[T], error) {
	from, err := strconv.Atoi(cmp.Or(p.After, "0"))
	if err != nil || from < 0 {
		return Slice[T]{}, fmt.Errorf("%w: after is not the next of an earlier page", rrwd.ErrInvalid)
	}
	rest := all[min(from, len(all)):]
	page, _ := list(rest[:min(p.Limit, len(rest))], nil)
	if len(rest) > p.Limit {
		page.Next = strconv.Itoa(from + p.Limit)
	}
	return Slice[T]{page, len(all)}, nil
}
