package replay

import (
	"context"
	"encoding/binary"
	"iter"
	"math"
	"strconv"
	"time"

	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/store/crowdstore"
)

// An event is an item of a basket, or a message, as a timeline holds it.
type event struct {
	at    time.Time
	texts [3]string
}

func itemEvent(i graph.Item) event {
	return event{i.At, [3]string{i.Basket, i.Item, strconv.Itoa(int(i.Weight))}}
}

func (e event) item() graph.Item {
	weight, _ := strconv.ParseInt(e.texts[2], 10, 32) // itemEvent wrote it.
	return graph.Item{At: e.at, Basket: e.texts[0], Item: e.texts[1], Weight: int32(weight)}
}

func messageEvent(m crowdstore.Message) event { return event{m.At, [3]string{m.Author, m.ID, m.Text}} }

func (e event) message() crowdstore.Message {
	return crowdstore.Message{At: e.at, Author: e.texts[0], ID: e.texts[1], Text: e.texts[2]}
}

// InOrder yields messages oldest first, and those of one time as they came. It reads all before it yields any.
func InOrder(ctx context.Context, messages iter.Seq2[crowdstore.Message, error], resources work.Resources) iter.Seq2[crowdstore.Message, error] {
	return func(yield func(crowdstore.Message, error) bool) {
		t := newTimeline(resources)
		defer t.space.Close()
		if err := t.fill(ctx, seq.Map(messages, messageEvent), resources); err != nil {
			yield(crowdstore.Message{}, err)
			return
		}
		seq.Map(t.takeBefore(math.MaxInt64), event.message)(yield)
	}
}

// A timeline sorts events by their times, in microseconds since 1970. What does not fit its memory goes to disk.
type timeline struct {
	memory int64
	space  *spill.Space
	sorter *spill.Sorter
}

func newTimeline(resources work.Resources) timeline {
	share := resources.Memory / 8
	space := spill.NewSpace(share/2, int(min(share/4, 16<<20)))
	return timeline{share, space, spill.NewSorter(space)}
}

func (t timeline) fill(ctx context.Context, events iter.Seq2[event, error], resources work.Resources) error {
	const progressRows = 1 << 16
	var packed []byte
	var count int64
	for e, err := range events {
		if err != nil {
			return err
		}
		packed = packed[:0]
		for _, text := range e.texts {
			packed = append(binary.AppendUvarint(packed, uint64(len(text))), text...)
		}
		if err := t.sorter.Add(e.at.UnixMicro(), packed); err != nil {
			return err
		}
		if count++; count%progressRows == 0 {
			resources.Report("reading rows", count, 0)
			if ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
	return t.sorter.Seal()
}

// takeBefore yields the events before a time that it has not yielded yet.
func (t timeline) takeBefore(end int64) iter.Seq2[event, error] {
	return seq.Pushed(func(yield func(event) bool) error {
		for at, found := t.sorter.Peek(); found && at < end; at, found = t.sorter.Peek() {
			data, err := t.sorter.Next()
			if err != nil {
				return err
			}
			e := event{at: time.UnixMicro(at).UTC()}
			for i := range e.texts {
				size, n := binary.Uvarint(data)
				e.texts[i], data = string(data[n:][:size]), data[n:][size:]
			}
			if !yield(e) {
				break
			}
		}
		return nil
	})
}
