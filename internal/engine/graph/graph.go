// Package graph applies changes to the stored graph, and keeps its walks and clusters exact.
//
// An update has three phases. Each is a series of stages that go through the vertices one range of ids at
// a time, and pass records on through a shuffle, so that no stage needs the whole graph in memory.
//
//  1. An [intake] turns the queue and the import into a batch of records that hold ids, and stores
//     the keys (queue.go, import.go, vertices.go, removals.go).
//  2. If the graph is made from baskets, a [basketCount] turns their changes into changes of edges
//     (baskets.go, counter.go).
//  3. A [repair] stores the edges (edges.go, side.go, cosine.go), finds the forks where walks now go
//     another way (forks.go), walks on from those (walkers.go), splices the new steps into the stored
//     walks (paths.go), and adjusts the visits and clusters that those walks gave (clusters.go).
//
// A rebuild is a repair of every vertex, with each start as a fork.
package graph

import (
	"context"

	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A Job says what an update does besides applying the queue.
type Job struct {
	Rebuild bool
	Import  *Import
	// LooseEnds are vertices to remove if the update leaves them without an edge.
	LooseEnds []rrw.ID
}

// A Result says what an update did, and what the graph is like afterwards.
type Result struct {
	Totals
	Size  store.Size
	Input store.InputKind
	// Rebuilt says that every walk was computed, and Continues that the clusters can be compared with the earlier ones.
	Rebuilt, Continues bool
	// AllBaskets says that the update went through every basket, if there are any.
	AllBaskets bool
}

// An env is what every phase works with. It does not change during a phase.
type env struct {
	*work.Pool
	tx       *store.Tx
	tables   *graphstore.Tables
	settings settings.Settings
	size     store.Size // at the start of the phase; ranges are planned by it
	// logged says that what changes goes to the feed.
	logged bool
	// reload says that the import is a later state of what the graph holds.
	reload bool
}

func newEnv(tx *store.Tx, state store.State, resources work.Resources) env {
	return env{Pool: work.NewPool(resources), tx: tx, tables: graphstore.Open(tx, state), settings: state.Settings, size: state.Size}
}

// Update applies the queue and the job, and passes the time of each event to the clock.
func Update(ctx context.Context, tx *store.Tx, state store.State, clock *clock.Clock, resources work.Resources, job Job) (Result, error) {
	e := newEnv(tx, state, resources)
	defer e.Space.Close()
	replace := job.Import != nil && job.Import.Replace
	e.reload = replace && job.Import.Reload
	firstImport := job.Import != nil && state.Input == "" // even if the empty graph has had updates
	continues := !job.Rebuild && !state.NeedsBuild() && replace == e.reload && !firstImport
	e.logged = continues && state.Settings.Feed

	b, totals, err := readInput(ctx, e, state, clock, job.Import)
	if err != nil {
		return Result{}, err
	}
	e.size.Vertices += totals.Growth.Vertices

	recount := job.Rebuild || replace || state.Built != nil && state.Built.MaxBasket != state.Settings.MaxBasket
	relist := recount || state.NeedsRanking || b.input != state.Input
	if b.input == store.BasketInput {
		counted, err := countBaskets(ctx, e, b, clock.Now(), recount, relist)
		if err != nil {
			return Result{}, err
		}
		e.size.Vertices, e.size.Baskets = e.size.Vertices+counted.Growth.Vertices, grown(e.size.Baskets, counted.Growth.Baskets, recount)
		totals.Add(counted)
	} else {
		e.size.Baskets = 0
	}

	rebuild := !continues || e.reload || rebuildIsCheaper(b.edges, e.size)
	const repaysAConnection = 200 // with fewer records, further connections cost more than they save
	if state.Built != nil && (b.edges.len() > repaysAConnection || rebuild && e.size.Edges > repaysAConnection) {
		graphstore.OpenReaders(tx, e.Threads)
		defer tx.CloseReaders(ctx)
	}
	if err := e.tables.Empty(unusedTables(state)...); err != nil {
		return Result{}, err
	}
	repaired, err := recluster(ctx, e, b, rebuild, job.LooseEnds)
	if err != nil {
		return Result{}, err
	}
	e.size.Vertices, e.size.Edges = e.size.Vertices+repaired.Growth.Vertices, grown(e.size.Edges, repaired.Growth.Edges, rebuild)
	totals.Add(repaired)

	if rebuild {
		err = graphstore.Analyze(ctx, tx)
	}
	return Result{Totals: totals, Size: e.size, Input: b.input, Rebuilt: rebuild, Continues: continues, AllBaskets: relist}, err
}

// grown returns a count after a phase. If the phase started from nothing, its growth is the whole count.
func grown(stored, growth int64, fromNothing bool) int64 {
	if fromNothing {
		return growth
	}
	return stored + growth
}

// rebuildIsCheaper holds for batches that touch most vertices anyway. Both routes give the same
// tables and the same feed. Small batches are always repaired, so that the summary can say how many
// walks changed.
func rebuildIsCheaper(edits *edgeEdits, size store.Size) bool {
	const smallBatch, edgesPerChange = 10_000, 16
	changes := edits.len() / 2
	return changes > smallBatch && changes*edgesPerChange > size.Edges
}

// unusedTables lists the tables that only the earlier settings had a use for.
func unusedTables(state store.State) (unused []graphstore.Table) {
	built := state.Built
	if built != nil && built.Directed && !state.Settings.Directed {
		unused = append(unused, graphstore.Incoming, graphstore.SimilarIncoming)
	}
	if built != nil && built.Similarity == settings.ByCosine && state.Settings.Similarity != settings.ByCosine {
		unused = append(unused, graphstore.Similar, graphstore.SimilarIncoming, graphstore.Popularity)
	}
	return unused
}

// scope is what a stage reads of a range: all of it, or else the vertices that have records.
func scope(whole bool, r spill.Range, touched []rrw.ID) graphstore.Scope {
	if whole {
		return graphstore.Between(r.Bounds())
	}
	return graphstore.Only(touched)
}
