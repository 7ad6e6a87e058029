// Package rankstore reads and writes the tables of the ranking during an update.
package rankstore

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/rank"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

var queries = sql.Bind[struct {
	BasketsOf, NewestBaskets, CompanionsOf, CompanionsBetween, PutCompanions, DeleteCompanions sql.Query
	HasBestsellers, PutBestsellers, ClearRanking, AnalyzeRanking                               sql.Query
}]()

// EachBasket calls use with the baskets that have some hashes.
func EachBasket(ctx context.Context, tx *store.Tx, hashes []rrw.ID, use func(hash rrw.ID, basket codec.Basket)) error {
	if len(hashes) == 0 {
		return nil
	}
	return eachBasket(ctx, tx, queries.BasketsOf, graphstore.Signed(hashes), use)
}

// EachNewestBasket calls use with the n newest baskets, in a fixed order.
func EachNewestBasket(ctx context.Context, tx *store.Tx, n int, use func(hash rrw.ID, basket codec.Basket)) error {
	return eachBasket(ctx, tx, queries.NewestBaskets, n, use)
}

func eachBasket(ctx context.Context, tx *store.Tx, query sql.Query, arg any, use func(rrw.ID, codec.Basket)) error {
	var damage error
	err := tx.EachRaw(ctx, store.OwnWrites, query, []any{arg}, func(row [][]byte) {
		hash := binary.BigEndian.Uint64(row[0])
		if basket, ok := codec.UnpackBasket(make([]rrw.ID, 0, len(row[1])/8), row[1]); ok {
			use(hash, basket)
		} else {
			damage = fmt.Errorf("%w: basket %d cannot be read", fault.ErrDamaged, int64(hash))
		}
	})
	return fault.First(err, damage)
}

// An Item is a row of the table companions.
type Item struct {
	Vertex   int64
	Sales    int64
	Evidence float64
	Members  []int64
	Points   []float32
}

// NewItem returns the row of an item that so many baskets hold.
func NewItem(item rrw.ID, sales int, evidence float64, companions rank.List) Item {
	return Item{int64(item), int64(sales), evidence, graphstore.Signed(companions.Members), companions.Points}
}

func (i Item) values() []any { return []any{i.Vertex, i.Sales, i.Evidence, i.Members, i.Points} }

func (i Item) equals(other Item) bool {
	return i.Sales == other.Sales && i.Evidence == other.Evidence && slices.Equal(i.Members, other.Members) && slices.Equal(i.Points, other.Points)
}

// Replace makes items the only rows of a scope, and returns how many rows differed. In a read-only
// transaction it only counts them.
func Replace(ctx context.Context, tx *store.Tx, scope graphstore.Scope, items []Item) (differing int, _ error) {
	query, args := scope.Pick(queries.CompanionsOf, queries.CompanionsBetween)
	rows, err := store.All(ctx, tx, pgx.RowToStructByPos[Item], query, args...)
	if err != nil {
		return 0, err
	}
	stored := make(map[int64]Item, len(rows))
	for _, row := range rows {
		stored[row.Vertex] = row
	}
	var batch pgx.Batch
	var added []Item
	for _, item := range items {
		const repaysCopy = 200 // rows
		if old, exists := stored[item.Vertex]; !exists && len(items) > repaysCopy {
			added = append(added, item)
		} else if !item.equals(old) {
			batch.Queue(tx.SQL(queries.PutCompanions), item.values()...)
		}
		delete(stored, item.Vertex)
	}
	differing = batch.Len() + len(added) + len(stored)
	if tx.ReadOnly || differing == 0 {
		return differing, nil
	}
	if len(stored) > 0 {
		batch.Queue(tx.SQL(queries.DeleteCompanions), slices.Collect(maps.Keys(stored)))
	}
	const rowBytes = 1000
	return differing, tx.Write(differing*rowBytes, func(ctx context.Context, r store.Runner) error {
		if err := store.Send(ctx, r, &batch); err != nil || len(added) == 0 {
			return err
		}
		return store.Copy(ctx, r, "companions", "vertex sales evidence members points", seq.Of(added), Item.values)
	})
}

// PutBestsellers stores the bestsellers of a graph with so many baskets.
func PutBestsellers(tx *store.Tx, baskets int64, list rank.List) error {
	return tx.WriteQuery(0, queries.PutBestsellers, baskets, graphstore.Signed(list.Members), list.Points)
}

// HasBestsellers reports whether [PutBestsellers] would change nothing.
func HasBestsellers(ctx context.Context, tx *store.Tx, baskets int64, list rank.List) (bool, error) {
	return store.One(ctx, tx, pgx.RowTo[bool], queries.HasBestsellers, baskets, graphstore.Signed(list.Members), list.Points)
}

// Analyze renews the planner's statistics after a build.
func Analyze(ctx context.Context, tx *store.Tx) error {
	return store.Exec(ctx, tx, queries.AnalyzeRanking)
}

// Clear deletes the ranking, after which SQL ranks by edges and walks.
func Clear(ctx context.Context, tx *store.Tx) error { return store.Exec(ctx, tx, queries.ClearRanking) }
