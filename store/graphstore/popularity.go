package graphstore

import (
	"context"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// PopularityRows are the popularity of some vertices that have edges, under cosine similarity.
type PopularityRows struct{ *rowSet }

// LoadPopularity reads the popularities in a scope, as this transaction has left them.
func (t *Tables) LoadPopularity(ctx context.Context, scope Scope) (PopularityRows, error) {
	s := PopularityRows{t.newRowSet(Popularity)}
	s.fresh = store.OwnWrites
	return s, s.load(ctx, scope)
}

// Get returns the popularity of a vertex, if it has one.
func (s PopularityRows) Get(vertex rrw.ID) (rrw.Popularity, bool) {
	return codec.UnpackPopularity(findPart(s.stored[vertex], 0))
}

// Put replaces the popularity of a vertex.
func (s PopularityRows) Put(vertex rrw.ID, popularity rrw.Popularity) {
	s.replace(vertex, []row{{vertex, 0, codec.PackPopularity(nil, popularity)}})
}
