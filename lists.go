package rrwd

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// A Window asks for part of a list. It suits a person who browses: if the list changes between two
// windows, an item may come twice or not at all.
type Window struct {
	Skip  int
	Limit int // at least 1
}

// A List is the items in a [Window], and the length of the whole list.
type List[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
}

// listRows runs a query whose first arguments are a window, and whose last column is the total.
func listRows[T any](ctx context.Context, s *Session, columns func(*T) []any, query sql.Query, window Window, args ...any) (list List[T], err error) {
	if window.Skip < 0 || window.Limit < 1 {
		return list, fault.Invalid("skip must not be negative, and the limit must be at least 1")
	}
	read := func(skip, limit int) ([]T, error) {
		return store.All(ctx, s.db, func(row pgx.CollectableRow) (item T, err error) {
			err = row.Scan(append(columns(&item), &list.Total)...)
			return item, err
		}, query, append([]any{skip, limit}, args...)...)
	}
	if list.Items, err = read(window.Skip, window.Limit); err == nil && len(list.Items) == 0 && window.Skip > 0 {
		_, err = read(0, 1) // Past the end, no row has brought the total.
	}
	return list, err
}

func oneColumn(text *string) []any { return []any{text} }
