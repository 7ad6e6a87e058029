package graph

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A Verification says how the stored graph differs from a rebuild.
type Verification struct {
	Size        store.Size
	Walks       int64
	Differences []string
}

// Verify recounts the baskets and rebuilds from the stored graph. Its transaction is read-only, so
// the rows that would be written are only counted, and each is a difference.
func Verify(ctx context.Context, tx *store.Tx, state store.State, resources work.Resources) (v Verification, err error) {
	e := newEnv(tx, state, resources)
	defer e.Space.Close()
	b := newBatch(e, state.Input)
	var counted Totals
	if b.input == store.BasketInput {
		counted, err = countBaskets(ctx, e, b, state.Clock().Now(), true, true)
		if err != nil {
			return v, err
		}
	}
	rebuilt, err := recluster(ctx, e, b, true, nil)
	if err != nil {
		return v, err
	}
	keys, err := checkKeys(ctx, e)
	if err != nil {
		return v, err
	}

	v.Size, v.Walks = store.Size{Vertices: keys.count, Edges: rebuilt.Growth.Edges, Baskets: counted.Growth.Baskets}, rebuilt.Walks
	differs := func(format string, args ...any) { v.Differences = append(v.Differences, fmt.Sprintf(format, args...)) }
	if rebuilt.checksums.forward != rebuilt.checksums.backward {
		differs("the two ends of some edge disagree about it")
	}
	if v.Size != state.Size {
		differs("the status says %d vertices, %d edges and %d baskets, but there are %d, %d and %d",
			state.Vertices, state.Edges, state.Baskets, v.Size.Vertices, v.Size.Edges, v.Size.Baskets)
	}
	if keys.wrong > 0 {
		differs("%d vertices have a wrong key, or edges but no key", keys.wrong)
	}
	rows := e.tables.Differences.Rows
	if state.NeedsRanking { // the next update lists them
		delete(rows, graphstore.Sales)
	}
	for _, table := range slices.Sorted(maps.Keys(rows)) {
		differs("%s: rows that differ from a rebuild: %d", table, rows[table])
	}
	return v, nil
}

// edgeChecksums show that each edge is stored alike at both ends, without bringing the ends
// together: the hashes of all edges add up to the same as those of all edges reversed.
type edgeChecksums struct{ forward, backward uint64 }

func (c *edgeChecksums) add(ring rrw.Ring) {
	for _, edge := range ring.Edges {
		c.forward += edgeHash(ring.Vertex, edge.ID, edge.Weight)
		c.backward += edgeHash(edge.ID, ring.Vertex, edge.Weight)
	}
}

// edgeHash can be this plain because ids are hashes already.
func edgeHash(source, target rrw.ID, weight float64) uint64 {
	high, low := bits.Mul64(source^math.Float64bits(weight), target)
	return high ^ low ^ source
}

type keyTotals struct{ count, wrong int64 }

func checkKeys(ctx context.Context, e env) (keyTotals, error) {
	var total work.Shared[keyTotals]
	err := e.ForEachRange(ctx, "checking keys", e.Split(work.KeyBytes(e.size)), func(ctx context.Context, r spill.Range) error {
		keys, err := e.tables.Keys.Present(ctx, graphstore.Between(r.Bounds()))
		if err != nil {
			return err
		}
		wrong, err := e.tables.Keys.CountKeyless(ctx, graphstore.Between(r.Bounds()))
		for id, key := range keys {
			if rrw.KeyID(key) != id {
				wrong++
			}
		}
		total.Change(func(t *keyTotals) { t.count, t.wrong = t.count+int64(len(keys)), t.wrong+wrong })
		return err
	})
	return total.Value, err
}
