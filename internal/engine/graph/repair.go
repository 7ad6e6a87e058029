package graph

import (
	"context"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/store"
)

// A repair applies a batch to the edges, and brings the walks and clusters into line with them.
type repair struct {
	env
	seed rrw.Seed
	// rebuild goes through every vertex, and counts edges and walks from nothing.
	rebuild bool
	// fromEdges says that the batch's rows are those of an import, and not the pairs of baskets.
	fromEdges bool
	totals    tally
}

// recluster runs the stages of a repair. Afterwards it removes the loose ends that have no edge.
func recluster(ctx context.Context, e env, b *batch, rebuild bool, looseEnds []rrw.ID) (_ Totals, err error) {
	rp := &repair{env: e, seed: rrw.Seed(e.settings.Seed), rebuild: rebuild, fromEdges: b.input == store.EdgeInput}
	if rebuild { // a rebuild seldom waits for reads, so it needs no spare worker
		rp.Workers = rp.Threads
	}
	edits := b.edges
	if e.settings.Similarity == settings.ByCosine {
		edits, err = rp.weigh(ctx, edits)
		if err != nil {
			return Totals{}, err
		}
	}
	forks, err := rp.findForks(ctx, edits)
	if err != nil {
		return Totals{}, err
	}
	suffixes, err := rp.walk(ctx, forks)
	if err != nil {
		return Totals{}, err
	}
	effects, err := rp.splice(ctx, suffixes)
	if err != nil {
		return Totals{}, err
	}
	if err := rp.adjustClusters(ctx, effects); err != nil {
		return Totals{}, err
	}
	if !e.settings.Directed { // each edge was counted at both ends
		rp.totals.Value.Growth.Edges /= 2
	}
	err = removeWithoutEdges(ctx, e, looseEnds, &rp.totals)
	return rp.totals.Value, err
}

// plan cuts the work of a stage into ranges. A rebuild reads about storedBytes. A repair reads about
// perRecord bytes for each of its records, but never more than a rebuild.
func (rp *repair) plan(records, recordBytes, perRecord, storedBytes int64) []spill.Range {
	if !rp.rebuild {
		storedBytes = min(storedBytes, records*perRecord)
	}
	return rp.Split(max(recordBytes, storedBytes))
}

func (rp *repair) walkBytes() int64 { return work.WalkBytes(rp.size, rp.settings.Walks) }
