package engine

import (
	"context"
	"fmt"
	"math"
	"math/bits"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// Verify recounts the baskets and rebuilds from the stored graph, in a transaction that only counts what would be written.
// It returns the number of walks, and what is wrong with the stored graph itself.
func Verify(ctx context.Context, tx *store.Tx, resources Resources) (walks int64, problems []string, err error) {
	u := newUpdate(tx, resources)
	defer u.space.Close()
	u.rebuild, u.recount, u.verifying = true, true, true
	recorded := tx.State
	b := u.newBatch()
	if b.feed == store.ByBaskets {
		if err := u.countBaskets(ctx, b); err != nil {
			return 0, nil, err
		}
	}
	if err := u.recluster(ctx, b.edges); err != nil {
		return 0, nil, err
	}
	keys, err := u.checkKeys(ctx)
	if err != nil {
		return 0, nil, err
	}

	if u.totals.forward != u.totals.backward {
		problems = append(problems, "the two ends of some edge disagree about it")
	}
	if tx.Edges != recorded.Edges || keys.count != recorded.Vertices || tx.Baskets != recorded.Baskets {
		problems = append(problems, fmt.Sprintf("the status says %d vertices, %d edges and %d baskets, but there are %d, %d and %d",
			recorded.Vertices, recorded.Edges, recorded.Baskets, keys.count, tx.Edges, tx.Baskets))
	}
	if keys.wrong > 0 {
		problems = append(problems, fmt.Sprintf("%d vertices have a wrong key, or edges but no key", keys.wrong))
	}
	return u.result.Walks, problems, nil
}

// edgeTotals checks that each edge is stored alike at both ends, without bringing the ends together:
// the hashes of all edges add up to the same as those of all edges reversed.
type edgeTotals struct{ forward, backward uint64 }

func (t *edgeTotals) count(ring rrw.Ring) {
	for _, edge := range ring.Edges {
		t.forward += edgeHash(ring.Vertex, edge.ID, edge.Weight)
		t.backward += edgeHash(edge.ID, ring.Vertex, edge.Weight)
	}
}

// edgeHash can be this plain because ids are hashes already.
func edgeHash(source, target rrw.ID, weight float64) uint64 {
	high, low := bits.Mul64(source^math.Float64bits(weight), target)
	return high ^ low ^ source
}

// add takes in the totals of a range. The reverse of an edge is an outgoing edge too, or in a
// directed graph an incoming one.
func (t *edgeTotals) add(out, in edgeTotals, directed bool) {
	t.forward += out.forward
	if directed {
		t.backward += in.backward
	} else {
		t.backward += out.backward
	}
}

type keyTotals struct{ count, wrong int64 }

func (u *update) checkKeys(ctx context.Context) (total keyTotals, err error) {
	err = u.each(ctx, "checking keys", u.split(u.tx.Vertices*vertexBytes), func(ctx context.Context, r spill.Range) error {
		keys, err := u.tx.Keys(ctx, store.Between(r.Bounds()))
		if err != nil {
			return err
		}
		wrong, err := u.tx.CountKeyless(ctx, store.Between(r.Bounds()))
		for id, key := range keys {
			if rrw.KeyID(key) != id {
				wrong++
			}
		}
		u.locked(func() { total.count, total.wrong = total.count+int64(len(keys)), total.wrong+wrong })
		return err
	})
	return total, err
}
