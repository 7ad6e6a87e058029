package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// citusCalls is fewer than readCalls: on shards, a call takes milliseconds.
const citusCalls = 100

// RunCitus measures a distributed schema beside one that stays on the cluster's coordinator.
func RunCitus(ctx context.Context, config Config) (rows []Row, err error) {
	err = withScratchSpace(ctx, config, func(r *run) error {
		defer func() { rows = r.rows }()
		return r.measureCitus(ctx)
	})
	return rows, err
}

func (r *run) measureCitus(ctx context.Context) error {
	local, distributed := r.newSubject(ctx, "local", r.Items), r.newSubject(ctx, "distributed", r.Items)
	distributed.timeRRWD("migrate", "--distribute")
	if distributed.err != nil {
		return distributed.err
	}
	file, err := r.generate(ctx, r.Items)
	if err != nil {
		return err
	}
	compare := func(work string, measure func(*subject) Row) {
		yardstick := local.record(work+", on one node", measure(local), 0, "")
		distributed.record(work+", distributed", measure(distributed), yardstick, "one node")
	}
	compare("import", func(s *subject) Row { return s.timeBulkWrite("import", file) })
	compare("update, 1,000 changes", (*subject).timeThousandChanges)
	compare("update, "+humanize.Comma(int64(r.monthChanges()))+" changes", (*subject).timeMonthOfChanges)
	compare("verify", func(s *subject) Row { return s.timeRRWD("verify") })
	for _, read := range []struct{ work, from string }{
		{"same_cluster", "same_cluster($1::text)"},
		{"one vertex of clusters", "clusters WHERE vertex = $1"},
		{"related", "related($1::text)"},
	} {
		compare(read.work, func(s *subject) Row { return s.medianRead(read.from) })
	}
	local.record("migrate --distribute of the filled schema", local.timeRRWD("migrate", "--distribute"), 0, "")
	return errors.Join(local.finish(), distributed.finish())
}

// medianRead times a read of one vertex, the same ones in each schema.
func (s *subject) medianRead(from string) (median Row) {
	s.do(func() error {
		keys, err := s.client.FirstVertices(s.ctx, "", citusCalls)
		if err != nil {
			return err
		}
		var times samples
		for _, key := range slices.Repeat(keys, 2) {
			if err := times.time(func() error { return s.query(fmt.Sprintf("SELECT * FROM %s.%s", s.schema, from), key) }); err != nil {
				return err
			}
		}
		// The first pass brought every row into the cache.
		median = Row{Value: times[len(keys):].quantile(0.5), Unit: "s"}
		return nil
	})
	return median
}
