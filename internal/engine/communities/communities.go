// Package communities gives each vertex one group. A full pass runs Leiden over the whole graph, and
// between passes an update places only the vertices that came or went. The package also finds
// component clusters, which need the same numbering of all vertices.
package communities

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/communitystore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// bytesPerVertex is the memory budget that a full pass needs for each vertex. Half of it holds data about
// the vertex, which unlike edges and walks cannot go to disk.
const bytesPerVertex = 256

// A grouping computes communities or components. It reads the graph with all of the transaction's writes
// so far.
type grouping struct {
	*work.Pool
	tx       *store.Tx
	tables   *graphstore.Tables
	settings settings.Settings
	size     store.Size
	now      time.Time
}

func newGrouping(tx *store.Tx, state store.State, resources work.Resources) *grouping {
	return &grouping{work.NewPool(resources), tx, graphstore.Open(tx, state), state.Settings, state.Size, state.Clock().Now()}
}

// Churn is what an update has done to the graph, as far as communities care.
type Churn struct {
	Changes int64 // of edges and vertices
	// Moved are the vertices that came or went, got their first edge or lost their last.
	Moved []rrw.ID
	// Replaced says that the earlier graph was dropped, which Changes does not count.
	Replaced bool
}

// An Outcome says what an update has left undone.
type Outcome struct {
	Skipped   bool // all work, for lack of memory
	PassIsDue bool // a full pass, which is for [DraftPass]
}

// Update runs after an update of the graph, and is given the state after that. It counts the changes. If
// the setting communities is on, it also places the moved vertices, or runs a full pass if one is due. It puts
// that off if it can run beside later updates, in passMemory bytes.
func Update(ctx context.Context, tx *store.Tx, state store.State, resources work.Resources, churn Churn, passMemory int64) (left Outcome, err error) {
	places := state.Settings.Communities && state.Vertices*bytesPerVertex <= resources.Memory
	if churn.Changes > 0 || churn.Replaced {
		err = communitystore.CountChanges(tx, churn.Changes, !places || churn.Replaced)
	}
	if err != nil || !places {
		return Outcome{Skipped: state.Settings.Communities}, err
	}
	stored, err := communitystore.ReadState(ctx, tx, state.Settings.Resolution)
	if err == nil && stored.Stale {
		left.PassIsDue, err = mayDefer(ctx, tx, state.Size, stored, passMemory)
	}
	if err != nil {
		return left, err
	}
	g := newGrouping(tx, state, resources)
	defer g.Space.Close()
	if stored.Stale && !left.PassIsDue {
		return left, g.fullPass(ctx, stored, stored.SameResolution)
	}
	return left, g.placeMoved(ctx, distinct(churn.Moved), stored.LastID)
}

// Pass runs a full pass over the stored graph if one is due or force is true. If afresh is true, the pass
// does not start from the stored communities, and only reuses their ids.
func Pass(ctx context.Context, tx *store.Tx, state store.State, resources work.Resources, force, afresh bool) error {
	stored, err := communitystore.ReadState(ctx, tx, state.Settings.Resolution)
	if err != nil || state.Built == nil || !stored.Stale && !force {
		return err
	}
	g := newGrouping(tx, state, resources)
	defer g.Space.Close()
	graphstore.OpenReaders(tx, resources.Threads)
	return g.fullPass(ctx, stored, stored.SameResolution && !afresh)
}

// indexVertices numbers all vertices.
func (g *grouping) indexVertices(ctx context.Context) (*rrw.VertexIndex, error) {
	if needed := g.size.Vertices * bytesPerVertex; needed > g.Memory {
		return nil, fmt.Errorf("%w: to partition %d vertices takes %d MiB", fault.ErrMemory, g.size.Vertices, needed>>20+1)
	}
	ids := make([]rrw.ID, 0, g.size.Vertices)
	err := g.eachKey(ctx, func(id rrw.ID, _ string) bool {
		ids = append(ids, id)
		return true
	})
	return rrw.NewVertexIndex(ids), err
}

// distinct returns the vertices of some lists in order, each once.
func distinct(lists ...[]rrw.ID) []rrw.ID {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
