package rrwd

import (
	"context"
	"encoding/binary"
	"fmt"
	"iter"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/spill"
)

func packItem(data []byte, item engine.Item) []byte {
	data = binary.AppendVarint(data, item.At.UnixMicro())
	for _, key := range [...]string{item.Basket, item.Item} {
		data = append(binary.AppendUvarint(data, uint64(len(key))), key...)
	}
	return data
}

func unpackItem(data []byte) (item engine.Item, rest []byte) {
	micros, n := binary.Varint(data)
	item.At, data = time.UnixMicro(micros), data[n:]
	for _, key := range [...]*string{&item.Basket, &item.Item} {
		size, n := binary.Uvarint(data)
		*key, data = string(data[n:][:size]), data[n:][size:]
	}
	return item, data
}

// A timeline holds rows by the step that their time falls in. A step is known by its end, in
// microseconds since 1970.
type timeline struct {
	step   time.Duration
	bins   *spill.Bins
	newest time.Time
}

func (t *timeline) stepOf(at time.Time) int64 { return at.Truncate(t.step).Add(t.step).UnixMicro() }

func (t *timeline) fill(ctx context.Context, rows iter.Seq2[engine.Item, error], report func(rows int64)) error {
	const progressRows = 1 << 16
	var packed []byte
	var count int64
	for row, err := range rows {
		if err != nil {
			return err
		}
		if count++; row.At.IsZero() {
			return fmt.Errorf("%w: a replay needs times, and row %d (%.40q) has none", ErrInvalid, count, row.Basket)
		}
		if row.At.After(t.newest) {
			t.newest = row.At
		}
		packed = packItem(packed[:0], row)
		if err := t.bins.Add(t.stepOf(row.At), packed); err != nil {
			return err
		}
		if count%progressRows == 0 {
			if report(count); ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	if count == 0 {
		return fmt.Errorf("%w: there are no rows to replay", ErrInvalid)
	}
	return t.bins.Seal()
}

func (t *timeline) rows(steps []int64) iter.Seq2[engine.Item, error] {
	return func(yield func(engine.Item, error) bool) {
		var row engine.Item
		for data, err := range t.bins.Read(steps) {
			if err != nil {
				yield(engine.Item{}, err)
				return
			}
			for len(data) > 0 {
				if row, data = unpackItem(data); !yield(row, nil) {
					return
				}
			}
		}
	}
}
