package store

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/rrw"
)

// Leaders is the number of members of a community that have a rank.
const Leaders = 5

// A Placement is where a vertex is among the communities.
type Placement struct {
	Vertex    rrw.ID
	Community lineage.ID
	Rank      int16 // from 1 for the leading members, else 0
}

// CommunityState is what an update must know of the stored communities.
type CommunityState struct {
	Stale          bool // a full pass is due
	SameResolution bool // there was one, with today's setting
	LastID         lineage.ID
}

// CommunityState reads the state.
func (t *Tx) CommunityState(ctx context.Context) (state CommunityState, err error) {
	err = t.each(ctx, ownWrites, t.store.queries["community_state"], []any{t.Settings.Resolution}, func(row [][]byte) {
		state = CommunityState{row[0][0] != 0, row[1][0] != 0, int64(binary.BigEndian.Uint64(row[2]))}
	})
	return state, err
}

// CountCommunityChanges adds to the changes since the last full pass. If they are left unattended,
// another is due however few they are.
func (t *Tx) CountCommunityChanges(changes int64, unattended bool) error {
	var batch pgx.Batch
	batch.Queue(t.store.queries["count_community_changes"], changes, unattended)
	return t.writeBatch(0, &batch)
}

// FinishCommunityPass records a full pass.
func (t *Tx) FinishCommunityPass(ctx context.Context, resolution, modularity float64) error {
	_, err := t.exec(ctx, "finish_community_pass", t.Settings.Resolution, resolution, modularity, t.Edges)
	if err == nil {
		_, err = t.exec(ctx, "analyze_communities")
	}
	return err
}

// EachPlacement reads the placements of a scope.
func (t *Tx) EachPlacement(ctx context.Context, scope Scope, use func(Placement)) error {
	name, args := scope.query("placements")
	return t.each(ctx, ownWrites, t.store.queries[name], args, func(row [][]byte) {
		use(Placement{binary.BigEndian.Uint64(row[0]), int64(binary.BigEndian.Uint64(row[1])), int16(binary.BigEndian.Uint16(row[2]))})
	})
}

// rowsAtOnce bounds the arrays of one statement.
const rowsAtOnce = 1 << 14

// DeletePlacements takes vertices out of their communities.
func (t *Tx) DeletePlacements(ctx context.Context, vertices []rrw.ID) error {
	for vertices := range slices.Chunk(vertices, rowsAtOnce) {
		if _, err := t.exec(ctx, "delete_placements", signed(vertices)); err != nil {
			return err
		}
	}
	return nil
}

// InsertPlacements puts vertices, which are in none, into communities.
func (t *Tx) InsertPlacements(placements []Placement) error {
	if len(placements) == 0 {
		return nil
	}
	return t.write(len(placements)*rowOverhead, func(ctx context.Context) error {
		return copyInto(ctx, t, "vertex_communities", "vertex community rank", slices.Values(placements), func(p Placement) []any {
			return []any{int64(p.Vertex), p.Community, zeronull.Int2(p.Rank)}
		})
	})
}

// EmptyCommunities returns those of some communities that have no member.
func (t *Tx) EmptyCommunities(ctx context.Context, communities []lineage.ID) (map[lineage.ID]bool, error) {
	empty := map[lineage.ID]bool{}
	return empty, t.each(ctx, ownWrites, t.store.queries["empty_communities"], []any{communities}, func(row [][]byte) {
		empty[int64(binary.BigEndian.Uint64(row[0]))] = true
	})
}

// LogCommunityEvents stores the events of a match, and the last id that it gave.
func (t *Tx) LogCommunityEvents(ctx context.Context, match lineage.Result) error {
	for events := range slices.Chunk(match.Events, rowsAtOnce) {
		var communities, others []int64
		var kinds []string
		for _, event := range events {
			communities, kinds, others = append(communities, event.Group), append(kinds, string(event.Kind)), append(others, event.Other)
		}
		if _, err := t.exec(ctx, "log_community_events", communities, kinds, others, match.Last, t.Now()); err != nil {
			return err
		}
	}
	return nil
}
