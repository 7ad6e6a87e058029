// Package communitystore reads and writes the tables of communities during an update or a pass.
package communitystore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// Leaders is the number of members of a community that have a rank.
const Leaders = 5

// A Placement is where a vertex is among the communities.
type Placement struct {
	Vertex    rrw.ID
	Community lineage.ID
	Rank      int16 // from 1 for the leading members, else 0
}

// State is what an update must know of the stored communities.
type State struct {
	Stale          bool // a full pass is due
	SameResolution bool // there was one, with today's setting
	LastID         lineage.ID
	ComputedAt     *time.Time // nil before the first pass
	Changes        int64      // since then
	Unattended     bool       // some of those left their vertices unplaced
}

// Attended reports whether there was a pass with today's resolution, and updates have placed every vertex since.
func (s State) Attended() bool { return s.SameResolution && !s.Unattended }

// ReadState reads the state, given the setting resolution.
func ReadState(ctx context.Context, tx *store.Tx, resolution float64) (State, error) {
	return store.One(ctx, tx, pgx.RowToStructByPos[State], queries.CommunityState, resolution)
}

// CountChanges adds to the changes since the last full pass. If new vertices were left without a
// community, another pass is due however few the changes are.
func CountChanges(tx *store.Tx, changes int64, leftUnplaced bool) error {
	return tx.WriteQuery(0, queries.CountCommunityChanges, changes, leftUnplaced)
}

// FinishPass records a full pass: the setting resolution, what the pass found, and the edges and the
// count of changes that it read.
func FinishPass(ctx context.Context, tx *store.Tx, setting, resolution, modularity float64, edges, changes int64) error {
	if err := store.Exec(ctx, tx, queries.FinishCommunityPass, setting, resolution, modularity, edges, changes); err != nil {
		return err
	}
	return store.Exec(ctx, tx, queries.AnalyzeCommunities)
}

// EachPlacement reads the placements of a scope.
func EachPlacement(ctx context.Context, tx *store.Tx, scope graphstore.Scope, use func(Placement)) error {
	query, args := scope.Pick(queries.PlacementsOf, queries.PlacementsBetween)
	var vertex int64
	var p Placement
	return store.ForEach(ctx, tx, query, args, []any{&vertex, &p.Community, &p.Rank}, func() error {
		p.Vertex = rrw.ID(vertex)
		use(p)
		return nil
	})
}

// rowsAtOnce bounds the arrays of one statement.
const rowsAtOnce = 1 << 14

// Delete takes vertices out of their communities.
func Delete(ctx context.Context, tx *store.Tx, vertices []rrw.ID) error {
	for vertices := range slices.Chunk(vertices, rowsAtOnce) {
		if err := store.Exec(ctx, tx, queries.DeletePlacements, graphstore.Signed(vertices)); err != nil {
			return err
		}
	}
	return nil
}

// Insert puts vertices, which are in none, into communities.
func Insert(ctx context.Context, tx *store.Tx, placements []Placement) error {
	if len(placements) == 0 {
		return nil
	}
	// The index fills fastest in its own order.
	slices.SortFunc(placements, func(a, b Placement) int { return cmp.Compare(int64(a.Vertex), int64(b.Vertex)) })
	return store.Copy(ctx, tx, "vertex_communities", "vertex community rank", seq.Of(placements), func(p Placement) []any {
		return []any{int64(p.Vertex), p.Community, zeronull.Int2(p.Rank)}
	})
}

// Empty returns those of some communities that have no member.
func Empty(ctx context.Context, tx *store.Tx, communities []lineage.ID) (map[lineage.ID]bool, error) {
	var id lineage.ID
	empty := map[lineage.ID]bool{}
	return empty, store.ForEach(ctx, tx, queries.EmptyCommunities, []any{communities}, []any{&id}, func() error {
		empty[id] = true
		return nil
	})
}

// LogEvents stores the events of a match, and the last id that it gave.
func LogEvents(ctx context.Context, tx *store.Tx, match lineage.Result, at time.Time) error {
	for events := range slices.Chunk(match.Events, rowsAtOnce) {
		var communities, others []int64
		var kinds []string
		for _, event := range events {
			communities, kinds, others = append(communities, event.Group), append(kinds, string(event.Kind)), append(others, event.Other)
		}
		if err := store.Exec(ctx, tx, queries.LogCommunityEvents, communities, kinds, others, match.Last, at); err != nil {
			return err
		}
	}
	return nil
}

// Clear deletes the communities and their events. The count of ids goes on, so that none is used twice.
func Clear(ctx context.Context, tx *store.Tx) error {
	return store.Exec(ctx, tx, queries.ClearCommunities)
}
