package crowd

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// A Listener is told what a stream makes of its input, in order. After an error, the stream is of no further use.
type Listener struct {
	Added    func(Message, Outcome) // may be nil
	Snapshot func(Snapshot) error
}

// Feed adds messages. Each first moves the clock on to its time, unless it is late. A snapshot covers
// the messages that were added before the clock reached it.
func (s *Stream) Feed(ctx context.Context, messages []Message, l Listener) error {
	f := feeder{Stream: s, Listener: l}
	for _, m := range messages {
		if err := f.advance(ctx, m.At); err != nil {
			return err
		}
		if len(f.due) > 0 && m.At.UnixMicro() < f.due[len(f.due)-1] { // it would seem to be part of those snapshots
			if err := f.settle(ctx); err != nil {
				return err
			}
		}
		outcome := s.add(m)
		if outcome == Counted {
			f.newest = max(f.newest, m.At.UnixMicro())
		}
		f.added = append(f.added, addition{m, outcome, len(f.due)})
	}
	return f.settle(ctx)
}

// Advance moves the clock on, and takes the snapshots that fall due.
func (s *Stream) Advance(ctx context.Context, to time.Time, l Listener) error {
	f := feeder{Stream: s, Listener: l}
	if err := f.advance(ctx, to); err != nil {
		return err
	}
	return f.settle(ctx)
}

// A feeder lets several snapshots fall due before it takes them. A history has thousands of small ones,
// and each depends only on the messages of its own time, so all cores can work on them.
type feeder struct {
	*Stream
	Listener
	due    []instant
	added  []addition // that the listener has not been told of
	newest instant    // the time of the newest message, while snapshots are due
}

type addition struct {
	Message
	outcome Outcome
	after   int // so many of the snapshots that are due
}

func (f *feeder) advance(ctx context.Context, to time.Time) error {
	const snapshotsPerThread, manyAuthors = 8, 10_000 // with many, one snapshot has work for all threads, and needs the memory
	for {
		next := NextSnapshot(f.Now(), f.config.SnapshotEvery)
		if next.After(to) || f.silent() {
			f.clock = max(f.clock, to.UnixMicro())
			return nil
		}
		if len(f.due) == 0 {
			f.newest = f.newestMessage()
		}
		f.clock = next.UnixMicro()
		f.due = append(f.due, f.clock)
		if len(f.due) >= snapshotsPerThread*f.config.Threads || len(f.authors) >= manyAuthors {
			if err := f.settle(ctx); err != nil {
				return err
			}
		}
	}
}

// silent reports whether the stream is idle, or will be once the snapshots that are due have been taken.
func (f *feeder) silent() bool {
	if len(f.due) == 0 {
		return f.idle()
	}
	return f.newest < f.horizonAt(f.due[len(f.due)-1])
}

func (s *Stream) newestMessage() instant {
	s.tidy()
	newest := instant(math.MinInt64)
	for _, a := range s.authors {
		newest = max(newest, a.latest().at)
	}
	return newest
}

// settle takes the snapshots that are due, and tells the listener of them and of the messages.
func (f *feeder) settle(ctx context.Context) error {
	snapshots := make([]Snapshot, len(f.due))
	if len(f.due) > 0 {
		f.tidy()
		workers, ctx := errgroup.WithContext(ctx)
		workers.SetLimit(max(f.config.Threads, 1))
		for i, at := range f.due {
			workers.Go(func() (err error) {
				p := f.population(at, at-1, f.config.Threads/len(f.due))
				defer f.workspaces.Put(p.workspace)
				snapshots[i], err = p.crowds(ctx)
				return err
			})
		}
		if err := workers.Wait(); err != nil {
			return err
		}
		f.expire(f.due[len(f.due)-1])
	}
	added := f.added
	for i := 0; ; i++ {
		for ; len(added) > 0 && added[0].after == i; added = added[1:] {
			if f.Added != nil {
				f.Added(added[0].Message, added[0].outcome)
			}
		}
		if i == len(snapshots) {
			f.due, f.added = f.due[:0], f.added[:0]
			return nil
		}
		if err := f.Snapshot(f.record(snapshots[i])); err != nil {
			return err
		}
	}
}

// tidy makes the messages fit to be read, by several goroutines at once.
func (s *Stream) tidy() {
	s.purge()
	for _, a := range s.authors {
		if a.unsorted {
			slices.SortFunc(a.messages, s.compareMessages)
			a.unsorted = false
		}
	}
}

// compareMessages orders by time, and leaves no tie to the order of arrival.
func (s *Stream) compareMessages(a, b message) int {
	if order := cmp.Or(cmp.Compare(a.at, b.at), strings.Compare(a.id, b.id)); order != 0 {
		return order
	}
	byText := func(x, y termID) int { return strings.Compare(s.vocabulary.terms[x].text, s.vocabulary.terms[y].text) }
	return cmp.Or(slices.CompareFunc(a.terms, b.terms, byText), strings.Compare(a.text, b.text))
}
