package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rrw"
)

// A BasketID is 96 bits of the hash of a basket's id, which is enough never to need its text. They
// are the vertex and the part of its row.
type BasketID struct {
	Hash rrw.ID
	Tag  int32
}

// NewBasketID returns the hash of a basket's id.
func NewBasketID(id string) BasketID {
	sum := sha256.Sum256([]byte(id))
	return BasketID{binary.BigEndian.Uint64(sum[:]), int32(binary.BigEndian.Uint32(sum[8:]))}
}

// A Basket is stored as time (8) | weight (4) | items (8 each).
type Basket struct {
	At     int64 // in microseconds since 1970
	Weight int32 // 0 means that there is no such basket
	Items  []rrw.ID
}

const basketHeader = 12

// A BasketSheet is some baskets, to be read and replaced.
type BasketSheet struct {
	*sheet
	packed []byte
}

// LoadBaskets reads the baskets whose hashes are in a scope.
func (t *Tx) LoadBaskets(ctx context.Context, scope Scope) (*BasketSheet, error) {
	s := &BasketSheet{sheet: t.newSheet(Baskets)}
	return s, s.load(ctx, scope)
}

// Tags lists the loaded baskets that have a hash.
func (s *BasketSheet) Tags(hash rrw.ID) []int32 {
	var tags []int32
	for _, r := range s.stored[hash] {
		tags = append(tags, r.part)
	}
	return tags
}

// Get returns a stored basket, with its items in buffer.
func (s *BasketSheet) Get(id BasketID, buffer []rrw.ID) (Basket, error) {
	data, basket := findPart(s.stored[id.Hash], id.Tag), Basket{Items: buffer[:0]}
	if data == nil {
		return basket, nil
	}
	if len(data)%idBytes != basketHeader%idBytes || len(data) < basketHeader {
		return basket, damagedList(Baskets, id.Hash)
	}
	basket.At, basket.Weight = int64(binary.BigEndian.Uint64(data)), int32(binary.BigEndian.Uint32(data[8:]))
	basket.Items, _ = unpackIDs(basket.Items, data[basketHeader:])
	return basket, nil
}

// Put replaces a basket, or deletes it.
func (s *BasketSheet) Put(id BasketID, basket Basket) {
	old := findPart(s.stored[id.Hash], id.Tag)
	if basket.Weight > 0 {
		s.packed = binary.BigEndian.AppendUint64(s.packed[:0], uint64(basket.At))
		s.packed = packIDs(binary.BigEndian.AppendUint32(s.packed, uint32(basket.Weight)), basket.Items)
		s.put(row{id.Hash, id.Tag, s.packed}, old)
	} else if old != nil {
		s.deletes.add(row{vertex: id.Hash, part: id.Tag})
	}
}

func packIDs(data []byte, ids []rrw.ID) []byte {
	for _, id := range ids {
		data = binary.BigEndian.AppendUint64(data, id)
	}
	return data
}

func unpackIDs(ids []rrw.ID, data []byte) ([]rrw.ID, bool) {
	for ; len(data) >= idBytes; data = data[idBytes:] {
		ids = append(ids, binary.BigEndian.Uint64(data))
	}
	return ids, len(data) == 0
}

// EachBasketBefore calls use with the hash of each basket that is older than a time.
func (t *Tx) EachBasketBefore(ctx context.Context, cutoff time.Time, use func(hash rrw.ID)) error {
	return t.each(ctx, ownWrites, t.store.queries["baskets_before"], []any{cutoff.UnixMicro()}, func(row [][]byte) {
		use(binary.BigEndian.Uint64(row[0]))
	})
}

// A HolderEdit says that a basket now holds an item (+1), or no longer does (-1). With 0 it only
// has the item's list looked at.
type HolderEdit struct {
	Basket rrw.ID
	Change int8
	Gained bool // the basket did not hold the item before this update
}

var holderFormat = listFormat[rrw.ID, HolderEdit]{
	table:     Holders,
	place:     func(basket *rrw.ID) uint64 { return *basket },
	editPlace: func(edit *HolderEdit) uint64 { return edit.Basket },
	pack:      packIDs,
	unpack:    unpackIDs,
	apply: func(edited, baskets []rrw.ID, edits []radix.Record[HolderEdit]) []rrw.ID {
		for basket, group := range radix.Groups(edits) {
			before, _ := slices.BinarySearch(baskets, basket)
			edited, baskets = append(edited, baskets[:before]...), baskets[before:]
			copies := 0 // more than one only if two baskets share a hash
			for ; len(baskets) > 0 && baskets[0] == basket; baskets = baskets[1:] {
				copies++
			}
			for _, edit := range group {
				copies += int(edit.Value.Change)
			}
			for range copies {
				edited = append(edited, basket)
			}
		}
		return append(edited, baskets...)
	},
}

// WriteHolders applies edits, keyed and sorted by item, and returns those of the items that no
// basket holds now. If the scope is a whole range, the edits replace all its lists.
func (t *Tx) WriteHolders(ctx context.Context, scope Scope, edits []radix.Record[HolderEdit]) (unheld []rrw.ID, err error) {
	format := holderFormat
	format.emptied = func(item rrw.ID) { unheld = append(unheld, item) }
	err = format.write(ctx, t, scope, edits)
	return unheld, err
}

// EachHolder calls use with the hashes of the baskets that hold each of the items, some at a time.
func (t *Tx) EachHolder(ctx context.Context, items []rrw.ID, use func(item rrw.ID, baskets []rrw.ID)) error {
	return holderFormat.each(ctx, t, items, use)
}

// EnqueueBaskets queues baskets, all of them or none.
func (s *Store) EnqueueBaskets(ctx context.Context, baskets iter.Seq2[Change, error]) error {
	return s.explain(copyBaskets(ctx, s.db, s.schema, baskets))
}

// EnqueueBaskets is [Store.EnqueueBaskets] inside the transaction.
func (t *Tx) EnqueueBaskets(ctx context.Context, baskets iter.Seq2[Change, error]) error {
	return copyBaskets(ctx, t.tx, t.store.schema, baskets)
}

func copyBaskets(ctx context.Context, db querier, schema string, baskets iter.Seq2[Change, error]) error {
	columns := []string{"op", "source", "weight", "items", "at", "body"}
	return copyFrom(ctx, db, pgx.Identifier{schema, "delta"}, columns, baskets, func(c Change) []any {
		return []any{string(AddBasket), c.Source, c.Weight, c.Items, zeronull.Timestamptz(c.At), zeronull.Text(c.Origin)}
	})
}

// OldestBasket reads the time of the oldest basket, which is zero if there are none.
func (s *Store) OldestBasket(ctx context.Context) (time.Time, error) {
	var micros *int64
	if err := s.db.QueryRow(ctx, s.queries["oldest_basket"]).Scan(&micros); err != nil || micros == nil {
		return time.Time{}, err
	}
	return time.UnixMicro(*micros), nil
}
