package store

import "github.com/rrwd/rrwd/rrw"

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

// query picks one of the two queries that read a subject, and gives its arguments.
func (s Scope) query(subject string) (name string, args []any) {
	if s.whole {
		return subject + "_between", []any{s.first, s.last}
	}
	return subject + "_of", []any{signed(s.vertices)}
}

func signed(ids []rrw.ID) []int64 {
	values := make([]int64, len(ids))
	for i, id := range ids {
		values[i] = int64(id)
	}
	return values
}
