package store

import (
	"context"
	"encoding/binary"

	"github.com/rrwd/rrwd/rrw"
)

// A PopularitySheet is the popularity (2) of some vertices that have edges, under cosine similarity.
type PopularitySheet struct{ *sheet }

// LoadPopularity reads the popularities in a scope, as this transaction has left them.
func (t *Tx) LoadPopularity(ctx context.Context, scope Scope) (PopularitySheet, error) {
	s := PopularitySheet{t.newSheet(Popularity)}
	s.fresh = ownWrites
	return s, s.load(ctx, scope)
}

// Get returns the popularity of a vertex, if it has one.
func (s PopularitySheet) Get(vertex rrw.ID) (rrw.Popularity, bool) {
	data := findPart(s.stored[vertex], 0)
	if len(data) != 2 {
		return 0, false
	}
	return rrw.Popularity(binary.BigEndian.Uint16(data)), true
}

// Put replaces the popularity of a vertex.
func (s PopularitySheet) Put(vertex rrw.ID, popularity rrw.Popularity) {
	s.replace(vertex, []row{{vertex, 0, binary.BigEndian.AppendUint16(nil, uint16(popularity))}})
}
