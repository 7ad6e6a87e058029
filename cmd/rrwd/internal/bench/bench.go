// Package bench measures rrwd beside its yardsticks, on a generated graph in scratch schemas.
package bench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/rrwd/rrwd"
)

// Config says what to measure, and where.
type Config struct {
	DSN    string
	Items  int
	Python string // has networkit, python-igraph and psycopg; empty leaves yardstick R out
	Log    func(string)
}

// A Row is one measurement.
type Row struct {
	Work     string  `json:"work"`
	Value    float64 `json:"value"`
	Unit     string  `json:"unit"`
	PeakRSS  int64   `json:"peak_rss,omitempty"` // of the process, in bytes
	Ratio    float64 `json:"ratio,omitempty"`    // of Value to the yardstick
	Relative string  `json:"relative_to,omitempty"`
}

// A run is the state of one benchmark.
type run struct {
	Config
	pool    *pgxpool.Pool
	dir     string
	prefix  string
	schemas []string
	rows    []Row

	load, recluster, plainBytes float64 // the yardsticks; 0 if left out
}

// Run measures everything, and removes its schemas and files afterwards.
func Run(ctx context.Context, config Config) (rows []Row, err error) {
	err = withScratchSpace(ctx, config, func(r *run) error {
		defer func() { rows = r.rows }()
		return r.measure(ctx)
	})
	return rows, err
}

func withScratchSpace(ctx context.Context, config Config, work func(*run) error) (err error) {
	r := &run{Config: config, prefix: "rrwd_bench_" + strings.ToLower(rand.Text()[:8])}
	if r.dir, err = os.MkdirTemp("", "rrwd-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.dir)
	small, err := rrwd.Connect(ctx, config.DSN)
	if err != nil {
		return err
	}
	poolConfig := small.Config()
	small.Close()
	poolConfig.MaxConns = queueClients
	if r.pool, err = pgxpool.NewWithConfig(ctx, poolConfig); err != nil {
		return err
	}
	defer r.pool.Close()
	defer func() {
		for _, schema := range r.schemas {
			err = errors.Join(err, r.drop(context.WithoutCancel(ctx), schema))
		}
	}()
	return work(r)
}

func (r *run) measure(ctx context.Context) error {
	file, err := r.generate(ctx, r.Items)
	if err != nil {
		return err
	}
	if err := r.yardsticks(ctx, file); err != nil {
		return err
	}
	full, err := r.measureGraph(ctx, file)
	if err != nil {
		return err
	}
	if err := r.measureTenth(ctx, full.thousand); err != nil {
		return err
	}
	return r.measureSmallBudget(ctx, file, full)
}

// schema returns the name of a scratch schema, which needs no quotes.
func (r *run) schema(name string) string {
	schema := r.prefix + "_" + name
	if !slices.Contains(r.schemas, schema) {
		r.schemas = append(r.schemas, schema)
	}
	return schema
}

func (r *run) drop(ctx context.Context, schema string) error {
	_, err := r.pool.Exec(ctx, "DROP SCHEMA IF EXISTS "+schema+" CASCADE")
	return err
}

func (r *run) client(schema string) (*rrwd.Client, error) {
	return rrwd.New(r.pool, rrwd.Options{Schema: schema})
}

// add records a row, with its ratio to a yardstick unless that is 0.
func (r *run) add(row Row, yardstick float64, name string) {
	if yardstick > 0 {
		row.Ratio, row.Relative = row.Value/yardstick, name
	}
	r.rows = append(r.rows, row)
	r.Log(fmt.Sprintf("%s: %.3g %s", row.Work, row.Value, row.Unit))
}

func (r *run) generate(ctx context.Context, items int) (path string, err error) {
	path = filepath.Join(r.dir, strconv.Itoa(items)+".csv")
	file, err := os.Create(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// The generator runs in its own process, because later children would inherit this one's peak memory.
	command := r.selfCommand(ctx, "bench", "graph", "--items", strconv.Itoa(items))
	command.Stdout = file
	if _, err := timeCommand(command); err != nil {
		return "", err
	}
	return path, file.Sync()
}

// vacuumAndCheckpoint finishes the background work that bulk writes leave, so that the next measurement does
// not pay for it. After the checkpoint, the first change to each page logs all of it.
func (r *run) vacuumAndCheckpoint(ctx context.Context, schema string) error {
	var tables string
	err := r.pool.QueryRow(ctx, `SELECT string_agg(format('%I.%I', schemaname, tablename), ', ') FROM pg_tables WHERE schemaname = $1`,
		schema).Scan(&tables)
	if err == nil {
		_, err = r.pool.Exec(ctx, "VACUUM "+tables)
	}
	_, _ = r.pool.Exec(ctx, "CHECKPOINT") // Not every role is allowed to.
	return err
}

func (r *run) schemaBytes(ctx context.Context, schema string) (bytes float64, err error) {
	err = r.pool.QueryRow(ctx, `
		SELECT sum(pg_total_relation_size(oid))::float8 FROM pg_class
		WHERE relnamespace = $1::text::regnamespace AND relkind = 'r'`, schema).Scan(&bytes)
	return bytes, err
}

// samples are times in seconds.
type samples []float64

func (s *samples) time(work func() error) error {
	started := time.Now()
	err := work()
	*s = append(*s, time.Since(started).Seconds())
	return err
}

func (s samples) quantile(q float64) float64 {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1)+0.5)]
}
