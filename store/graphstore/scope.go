package graphstore

import (
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/sql"
)

// A Scope is the vertices that one piece of work is about. The zero value has none.
type Scope struct {
	vertices    []rrw.ID
	whole       bool
	first, last int64
}

// Only is the scope of some vertices.
func Only(vertices []rrw.ID) Scope { return Scope{vertices: vertices} }

// Between is the scope of all vertices with an id from first to last, as PostgreSQL orders them.
func Between(first, last int64) Scope { return Scope{whole: true, first: first, last: last} }

func (s Scope) empty() bool { return !s.whole && len(s.vertices) == 0 }

// Pick returns the query that suits the scope, and its arguments. ofSome takes a list of vertices, and
// ofRange takes the first and the last.
func (s Scope) Pick(ofSome, ofRange sql.Query) (_ sql.Query, args []any) {
	if s.whole {
		return ofRange, []any{s.first, s.last}
	}
	return ofSome, []any{Signed(s.vertices)}
}

// Signed returns ids as PostgreSQL stores them.
func Signed(ids []rrw.ID) []int64 {
	values := make([]int64, len(ids))
	for i, id := range ids {
		values[i] = int64(id)
	}
	return values
}
