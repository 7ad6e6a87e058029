package replay

import (
	"context"
	"encoding/binary"
	"iter"
	"time"

	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/spill"
)

func packItem(data []byte, item graph.Item) []byte {
	data = binary.AppendVarint(data, item.At.UnixMicro())
	for _, key := range [...]string{item.Basket, item.Item} {
		data = append(binary.AppendUvarint(data, uint64(len(key))), key...)
	}
	return data
}

func unpackItem(data []byte) (item graph.Item, rest []byte) {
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

func (t *timeline) fill(ctx context.Context, rows iter.Seq2[graph.Item, error], report func(rows int64)) error {
	const progressRows = 1 << 16
	var packed []byte
	var count int64
	for row, err := range rows {
		if err != nil {
			return err
		}
		count++
		if row.At.IsZero() {
			return fault.Invalid("a replay needs times, and row %d (%.40q) has none", count, row.Basket)
		}
		if row.At.After(t.newest) {
			t.newest = row.At
		}
		packed = packItem(packed[:0], row)
		if err := t.bins.Add(t.stepOf(row.At), packed); err != nil {
			return err
		}
		if count%progressRows == 0 {
			report(count)
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	if count == 0 {
		return fault.Invalid("there are no rows to replay")
	}
	return t.bins.Seal()
}

func (t *timeline) rows(steps []int64) iter.Seq2[graph.Item, error] {
	return func(yield func(graph.Item, error) bool) {
		var row graph.Item
		for data, err := range t.bins.Read(steps) {
			if err != nil {
				yield(graph.Item{}, err)
				return
			}
			for len(data) > 0 {
				row, data = unpackItem(data)
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}
