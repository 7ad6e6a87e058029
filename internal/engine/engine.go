// Package engine runs an update: it feeds the computations of package rrw from the store, and
// writes back what differs.
//
// An update is a row of stages. Each goes through the vertices one range of ids at a time, on all
// cores, and sends records to the next stage through a shuffle, so no stage needs the whole graph
// in memory:
//
//	batch.go     turn the queue and the import into records of ids
//	vertices.go  add and remove keys
//	baskets.go   if baskets feed the graph: turn their changes into changes of edges
//	cosine.go    under cosine similarity: turn those into changes of what walks climb
//	forks.go     rewrite neighbourhoods (edges.go); find where walks now go another way
//	walkers.go   walk on from the forks, a step each round
//	paths.go     splice the new steps into the stored walks
//	clusters.go  adjust the visits and cluster members that those walks gave
//
// A rebuild runs the same stages over every vertex, with each start as a fork.
package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// Resources are what an update may use.
type Resources struct {
	Memory   int64
	Threads  int
	Progress func(stage string, done, total int64) // never called concurrently
}

func (r Resources) writeBehind() int { return int(r.Memory / 8) }

// A Job says what an update does besides applying the queue.
type Job struct {
	Rebuild  bool
	Import   *Import
	Messages *MessageImport // for [StartCrowds]
	// LooseEnds are vertices that go if the update leaves them without an edge.
	LooseEnds []rrw.ID
}

// A Result says what an update did.
type Result struct {
	Changes     int64 // taken from the queue
	Rejected    int64
	Expired     int64 // baskets
	Late        int64 // those of them that had only just come
	Rebuilt     bool
	Walks       int64 // repaired, or all of them if Rebuilt
	LongestWalk int   // in steps, among those
	Imported    store.ImportCounts

	CommunitiesSkipped bool
}

// An update is the state that the stages share.
type update struct {
	Resources
	tx    *store.Tx
	space *spill.Space
	seed  rrw.Seed
	file  *Import

	rebuild   bool // every vertex is gone through
	recount   bool // so is every basket
	logged    bool // what changes goes to the feed
	verifying bool
	keyless   bool // no key is stored yet

	mu     sync.Mutex // guards what workers add up, and calls of Progress
	result Result
	totals edgeTotals
	churn  churn
}

func newUpdate(tx *store.Tx, resources Resources) *update {
	u := &update{Resources: resources, tx: tx, seed: rrw.Seed(tx.Settings.Seed)}
	// The rest of the budget is for the ranges in hand, and for garbage.
	u.space = spill.NewSpace(u.Memory/3, int(min(u.Memory/32/int64(u.workers()), 16<<20)))
	tx.WriteBehind = u.writeBehind()
	return u
}

// Update applies the queue and the job inside tx, and leaves walks and clusters exact.
func Update(ctx context.Context, tx *store.Tx, resources Resources, job Job) (Result, error) {
	u := newUpdate(tx, resources)
	defer u.space.Close()
	u.file, u.keyless = job.Import, tx.Built == nil
	firstImport := u.file != nil && tx.FedBy == "" // though updates of the empty graph came before it
	afresh := job.Rebuild || tx.NeedsBuild() || u.replacing() && !u.reloading() || firstImport
	u.logged = !afresh
	u.recount = job.Rebuild || u.replacing() || tx.Built != nil && tx.Built.MaxBasket != tx.Settings.MaxBasket

	edits, err := u.gather(ctx)
	if err != nil {
		return Result{}, err
	}
	u.rebuild = afresh || u.reloading() || u.rebuildIsCheaper(edits)
	const repaysAConnection = 200 // records
	if tx.Built != nil && (edits.len() > repaysAConnection || u.rebuild && tx.Edges > repaysAConnection) {
		tx.OpenReaders(u.Threads)
	}
	if err := errors.Join(u.dropUnusedTables(), u.recluster(ctx, edits)); err != nil {
		return Result{}, err
	}
	if err := u.removeWithoutEdges(ctx, job.LooseEnds); err != nil {
		return Result{}, err
	}
	if u.result.Rebuilt = u.rebuild; u.rebuild {
		if err := tx.Analyze(ctx); err != nil {
			return Result{}, err
		}
	}
	if err := u.tendCommunities(ctx); err != nil {
		return Result{}, err
	}
	entry := &store.LogEntry{Rebuild: afresh, Changes: u.result.Changes + u.result.Imported.Rows, Walks: u.result.Walks}
	if !afresh && !u.reloading() && entry.Changes+u.result.Expired == 0 {
		entry = nil
	}
	return u.result, tx.Finish(entry)
}

// dropUnusedTables empties the tables that only the earlier settings had a use for.
func (u *update) dropUnusedTables() error {
	var unused []store.Table
	built, settings := u.tx.Built, u.tx.Settings
	if built != nil && built.Directed && !settings.Directed {
		unused = append(unused, store.Incoming, store.SimilarIncoming)
	}
	if built != nil && built.Similarity == store.ByCosine && settings.Similarity != store.ByCosine {
		unused = append(unused, store.Similar, store.SimilarIncoming, store.Popularity)
	}
	return u.tx.Empty(unused...)
}

// rebuildIsCheaper holds for batches that touch most vertices anyway. Both routes give the same
// tables and the same feed. Small batches are always repaired, so that the summary can say how many walks changed.
func (u *update) rebuildIsCheaper(edits *edgeEdits) bool {
	const smallBatch, edgesPerChange = 10_000, 16
	changes := edits.len() / 2
	return changes > smallBatch && changes*edgesPerChange > u.tx.Edges
}

func (u *update) recluster(ctx context.Context, edits *edgeEdits) (err error) {
	if u.tx.Settings.Similarity == store.ByCosine {
		if edits, err = u.weigh(ctx, edits); err != nil {
			return err
		}
	}
	forks, err := u.findForks(ctx, edits)
	if err != nil {
		return err
	}
	footprints, err := u.walk(ctx, forks)
	if err != nil {
		return err
	}
	effects, err := u.splice(ctx, footprints)
	if err != nil {
		return err
	}
	return u.adjustClusters(ctx, effects)
}
