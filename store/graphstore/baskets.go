package graphstore

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A BasketID is 96 bits of the hash of a basket's id. Collisions are so unlikely that the id's text is not
// stored. Hash is the column vertex of the basket's row, and Tag is the column part.
type BasketID struct {
	Hash rrw.ID
	Tag  int32
}

// NewBasketID returns the hash of a basket's id.
func NewBasketID(id string) BasketID {
	sum := sha256.Sum256([]byte(id))
	return BasketID{binary.BigEndian.Uint64(sum[:]), int32(binary.BigEndian.Uint32(sum[8:]))}
}

// BasketRows are some baskets, to be read and replaced.
type BasketRows struct {
	*rowSet
	packed []byte
}

// LoadBaskets reads the baskets whose hashes are in a scope.
func (t *Tables) LoadBaskets(ctx context.Context, scope Scope) (*BasketRows, error) {
	s := &BasketRows{rowSet: t.newRowSet(Baskets)}
	return s, s.load(ctx, scope)
}

// Tags lists the loaded baskets that have a hash.
func (s *BasketRows) Tags(hash rrw.ID) []int32 {
	var tags []int32
	for _, r := range s.stored[hash] {
		tags = append(tags, r.part)
	}
	return tags
}

// Get returns a stored basket, with its items in buffer.
func (s *BasketRows) Get(id BasketID, buffer []rrw.ID) (codec.Basket, error) {
	data := findPart(s.stored[id.Hash], id.Tag)
	if data == nil {
		return codec.Basket{Items: buffer[:0]}, nil
	}
	basket, ok := codec.UnpackBasket(buffer[:0], data)
	if !ok {
		return basket, damagedList(Baskets, id.Hash)
	}
	return basket, nil
}

// Put replaces a basket, or deletes it.
func (s *BasketRows) Put(id BasketID, basket codec.Basket) {
	old := findPart(s.stored[id.Hash], id.Tag)
	if basket.Weight > 0 {
		s.packed = codec.PackBasket(s.packed[:0], basket)
		s.put(row{id.Hash, id.Tag, s.packed}, old)
	} else if old != nil {
		s.deletes.add(row{vertex: id.Hash, part: id.Tag})
	}
}

// EachBasketBefore calls use with the hash of each basket that is older than a time.
func EachBasketBefore(ctx context.Context, tx *store.Tx, cutoff time.Time, use func(hash rrw.ID)) error {
	return tx.EachRaw(ctx, store.OwnWrites, queries.BasketsBefore, []any{cutoff.UnixMicro()}, func(row [][]byte) {
		use(binary.BigEndian.Uint64(row[0]))
	})
}

// CountBaskets counts the baskets with from <= time < before.
func CountBaskets(ctx context.Context, r store.Runner, from, before time.Time) (int64, error) {
	return store.One(ctx, r, pgx.RowTo[int64], queries.CountBaskets, from.UnixMicro(), before.UnixMicro())
}

// OldestBasket reads the time of the oldest basket, which is zero if there are none.
func OldestBasket(ctx context.Context, r store.Runner) (time.Time, error) {
	micros, err := store.One(ctx, r, pgx.RowTo[*int64], queries.OldestBasket)
	if err != nil || micros == nil {
		return time.Time{}, err
	}
	return time.UnixMicro(*micros), nil
}
