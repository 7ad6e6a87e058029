package communities

import (
	"context"
	"slices"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/lineage"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/communitystore"
)

// fewEdges is the size below which a pass takes less time than an update, and so is not worth putting off.
const fewEdges = 5000

// mayDefer reports whether a pass that is due can run beside the updates, in so much memory. It can if those
// keep every vertex placed meanwhile. Shards have no common snapshot for it to read.
func mayDefer(ctx context.Context, tx *store.Tx, size store.Size, stored communitystore.State, memory int64) (bool, error) {
	if !stored.Attended() || size.Edges < fewEdges || size.Vertices*bytesPerVertex > memory {
		return false, nil
	}
	distributed, err := store.IsDistributed(ctx, tx)
	return !distributed, err
}

// DraftPass computes the pass that [Update] has put off, from a snapshot and without the schema's lock. It
// returns nil if none is due any more.
func DraftPass(ctx context.Context, db *store.DB, resources work.Resources) (*Draft, error) {
	var loaded *loadedPass
	err := db.Read(ctx, func(tx *store.Tx, state store.State) error {
		stored, err := communitystore.ReadState(ctx, tx, state.Settings.Resolution)
		if err != nil || !stored.Stale || !stored.Attended() {
			return err
		}
		g := newGrouping(tx, state, resources)
		if loaded, err = g.loadPass(ctx, stored, true); err != nil {
			g.Space.Close()
		}
		return err
	})
	if loaded == nil {
		return nil, err
	}
	defer loaded.pool.Space.Close()
	if err != nil {
		return nil, err
	}
	return loaded.partition(ctx) // The snapshot has ended, so it keeps no dead rows meanwhile.
}

// Apply stores a draft as if the updates since its snapshot had come after it: the vertices that they moved are
// placed again, and their changes count towards the next pass. It drops a draft that another pass has overtaken.
func (d *Draft) Apply(ctx context.Context, tx *store.Tx, state store.State, resources work.Resources) error {
	stored, err := communitystore.ReadState(ctx, tx, state.Settings.Resolution)
	if err != nil || !stored.Attended() || !stored.ComputedAt.Equal(*d.stored.ComputedAt) {
		return err
	}
	g := newGrouping(tx, state, resources)
	defer g.Space.Close()
	now, err := g.readPlacements(ctx)
	if err != nil {
		return err
	}
	var moved []rrw.ID
	for vertex, community := range now.community {
		if d.before.community[vertex] != community {
			moved = append(moved, vertex)
		}
	}
	edges, placed, err := g.surroundings(ctx, distinct(moved))
	if err != nil {
		return err
	}
	groupOf := map[rrw.ID]lineage.ID{} // of the neighbours of those, counted from 1
	for i, group := range d.groups {
		d.groups[i] = slices.DeleteFunc(group, func(vertex rrw.ID) bool {
			_, hasMoved := edges[vertex]
			if !hasMoved && placed[vertex] != 0 {
				groupOf[vertex] = lineage.ID(i + 1)
			}
			return hasMoved || now.community[vertex] == 0
		})
	}
	apart := rrw.PlaceNewcomers(edges, groupOf)
	for _, vertex := range distinct(moved) {
		if i := groupOf[vertex] - 1; i >= 0 {
			d.groups[i] = append(d.groups[i], vertex)
		}
	}
	d.groups = slices.DeleteFunc(append(d.groups, apart...), func(group []rrw.ID) bool { return len(group) == 0 })
	return g.storePass(ctx, d, now, stored.LastID)
}
