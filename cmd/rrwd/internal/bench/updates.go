package bench

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/rrwd/rrwd"
)

const (
	smallBudget    = "256MiB"
	thousandRounds = 9
	singleChanges  = 500
)

// A subject is one graph under measurement. After the first failure its methods do nothing.
type subject struct {
	*run
	ctx     context.Context
	schema  string
	flags   []string
	client  *rrwd.Client
	changes *CoView
	err     error
}

func (r *run) newSubject(ctx context.Context, name string, items int, flags ...string) *subject {
	s := &subject{run: r, ctx: ctx, schema: r.schema(name), flags: flags, changes: NewCoView(items, 2)}
	s.client, s.err = r.client(s.schema)
	return s
}

func (s *subject) do(work func() error) {
	if s.err == nil {
		s.err = work()
	}
}

func (s *subject) record(work string, row Row, yardstick float64, name string) float64 {
	row.Work = work
	if s.err == nil {
		s.add(row, yardstick, name)
	}
	return row.Value
}

// timeRRWD times a command as a whole process.
func (s *subject) timeRRWD(args ...string) (row Row) {
	s.do(func() (err error) {
		row, err = timeCommand(s.selfCommand(s.ctx, slices.Concat(args, s.flags, []string{"--schema", s.schema})...))
		return err
	})
	return row
}

// timeBulkWrite times a command, and then vacuums what it wrote.
func (s *subject) timeBulkWrite(args ...string) Row {
	defer s.do(func() error { return s.vacuumAndCheckpoint(s.ctx, s.schema) })
	return s.timeRRWD(args...)
}

func (s *subject) queue(changes int) {
	s.do(func() error { return s.client.IncrementEdges(s.ctx, s.changes.Changes(changes)) })
}

func (s *subject) timeThousandChanges() (median Row) {
	var times samples
	for range thousandRounds {
		s.queue(1000)
		row := s.timeRRWD("update")
		times, median.PeakRSS = append(times, row.Value), max(median.PeakRSS, row.PeakRSS)
	}
	median.Value, median.Unit = times.quantile(0.5), "s"
	return median
}

// monthChanges is a month of the report's data, 240,000 changes for 500,000 items.
func (r *run) monthChanges() int { return r.Items * 12 / 25 }

func (s *subject) timeMonthOfChanges() Row {
	s.queue(s.monthChanges())
	s.do(func() error { return s.vacuumAndCheckpoint(s.ctx, s.schema) })
	return s.timeBulkWrite("update")
}

func (s *subject) timeNewSeed() Row {
	s.timeRRWD("settings", "seed=2")
	return s.timeBulkWrite("init")
}

func (s *subject) measureSingleChanges() {
	var times samples
	for edge := range s.changes.Changes(singleChanges) {
		s.do(func() error {
			return times.time(func() error {
				if err := s.client.IncrementEdge(s.ctx, edge.Source, edge.Target, edge.Weight); err != nil {
					return err
				}
				_, err := s.client.Update(s.ctx)
				return err
			})
		})
	}
	if s.err == nil {
		s.record("one change through Go, median", Row{Value: times.quantile(0.5), Unit: "s"}, s.recluster, "R")
		s.record("one change through Go, 99th percentile", Row{Value: times.quantile(0.99), Unit: "s"}, s.recluster, "R")
	}
}

func (s *subject) finish() error {
	s.do(func() error { return s.drop(s.ctx, s.schema) })
	return s.err
}

// times are the seconds that the commands take under the default budget.
type times struct{ load, thousand, month, reseed float64 }

func (r *run) measureGraph(ctx context.Context, file string) (t times, err error) {
	s := r.newSubject(ctx, "full", r.Items)
	t.load = s.record("import", s.timeBulkWrite("import", file), r.load, "L")
	s.do(func() error {
		status, err := s.client.Status(ctx)
		if err != nil {
			return err
		}
		bytes, err := r.schemaBytes(ctx, s.schema)
		work := fmt.Sprintf("disk, for %s vertices and %s edges", humanize.Comma(status.Vertices), humanize.Comma(status.Edges))
		s.record(work, Row{Value: bytes, Unit: "B"}, r.plainBytes, "the plain table")
		return err
	})
	s.do(s.measureReads)
	t.thousand = s.record("update, 1,000 changes", s.timeThousandChanges(), r.recluster, "R")
	s.measureSingleChanges()
	t.month = s.record("update, "+humanize.Comma(int64(r.monthChanges()))+" changes", s.timeMonthOfChanges(), r.recluster, "R")
	s.record("verify", s.timeRRWD("verify"), r.recluster, "R")
	t.reseed = s.record("init with a new seed", s.timeNewSeed(), r.recluster, "R")
	s.do(s.measureQueueing)
	return t, s.finish()
}

func (r *run) measureTenth(ctx context.Context, thousand float64) error {
	file, err := r.generate(ctx, r.Items/10)
	if err != nil {
		return err
	}
	s := r.newSubject(ctx, "tenth", r.Items/10)
	s.timeBulkWrite("import", file)
	s.record("update, 1,000 changes, a tenth of the graph", s.timeThousandChanges(), thousand, "the whole graph")
	return s.finish()
}

func (r *run) measureSmallBudget(ctx context.Context, file string, t times) error {
	const relative = "the default budget"
	s := r.newSubject(ctx, "small", r.Items, "--memory", smallBudget)
	s.record(smallBudget+": import", s.timeBulkWrite("import", file), t.load, relative)
	s.record(smallBudget+": update, 1,000 changes", s.timeThousandChanges(), t.thousand, relative)
	s.record(smallBudget+": update, "+humanize.Comma(int64(r.monthChanges()))+" changes", s.timeMonthOfChanges(), t.month, relative)
	s.record(smallBudget+": init with a new seed", s.timeNewSeed(), t.reseed, relative)
	return s.finish()
}
