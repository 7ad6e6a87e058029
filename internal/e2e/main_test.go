// Package e2e_test tests the client and the SQL together on a real PostgreSQL: histories of changes,
// upgrades from released schemas, and the guides.
package e2e_test

import (
	"cmp"
	"context"
	"flag"
	"iter"
	"log"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

func TestMain(m *testing.M) {
	// Seeded and quick by default. To search further: go test -rapid.seed=0 -rapid.checks=1000
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "30"} {
		if err := flag.Set(name, value); err != nil {
			log.Fatal(err)
		}
	}
	pgtest.Main(m)
}

var (
	background = context.Background()
	defaults   = rrwd.DefaultSettings()
	sharedPool = sync.OnceValue(func() *pgxpool.Pool {
		config := pgtest.PoolConfig()
		config.MaxConns = 16
		pool, err := pgxpool.NewWithConfig(background, config)
		check(err)
		return pool
	})
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// tester is what testing and rapid have in common.
type tester interface {
	require.TestingT
	Helper()
	Cleanup(func())
}

// A graph is a client on a schema of its own, whose helpers fail the test on any error.
type graph struct {
	*rrwd.Client
	t tester
}

func newGraph(t tester) graph {
	t.Helper()
	schema, drop := pgtest.TempSchema()
	t.Cleanup(drop)
	g := graph{t: t}.with(rrwd.Options{Schema: schema})
	g.create()
	return g
}

func (g graph) create() {
	g.t.Helper()
	require.NoError(g.t, g.CreateDatabaseTables(background))
	if pgtest.Distributed() {
		require.NoError(g.t, g.Distribute(background))
	}
}

// with returns another client, by default on the same schema.
func (g graph) with(options rrwd.Options) graph {
	if options.Schema == "" {
		options.Schema = g.Schema()
	}
	c, err := rrwd.New(sharedPool(), options)
	require.NoError(g.t, err)
	return graph{c, g.t}
}

func (g graph) configure(settings rrwd.Settings) graph {
	require.NoError(g.t, g.ChangeSettings(background, func(s *rrwd.Settings) error {
		*s = settings
		return nil
	}))
	return g
}

// qualify puts the graph's schema in place of "rrwd.".
func (g graph) qualify(query string) string {
	return strings.ReplaceAll(query, "rrwd.", pgx.Identifier{g.Schema()}.Sanitize()+".")
}

func (g graph) try(query string, args ...any) error {
	_, err := sharedPool().Exec(background, g.qualify(query), args...)
	return err
}

func (g graph) exec(query string, args ...any) {
	g.t.Helper()
	require.NoError(g.t, g.try(query, args...))
}

func column[T any](g graph, query string, args ...any) []T {
	g.t.Helper()
	rows, _ := sharedPool().Query(background, g.qualify(query), args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	require.NoError(g.t, err)
	return values
}

func value[T any](g graph, query string, args ...any) T {
	g.t.Helper()
	values := column[T](g, query, args...)
	require.Len(g.t, values, 1)
	return values[0]
}

// parseEdges reads edges written as "a-b:2 b-c:1".
func parseEdges(text string) []rrwd.Edge {
	var edges []rrwd.Edge
	for field := range strings.FieldsSeq(text) {
		pair, number, _ := strings.Cut(field, ":")
		source, target, _ := strings.Cut(pair, "-")
		weight, err := strconv.ParseFloat(number, 64)
		check(err)
		edges = append(edges, rrwd.Edge{Source: source, Target: target, Weight: weight})
	}
	return edges
}

func rowsOf[T any](values []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		slices.Values(values)(func(value T) bool { return yield(value, nil) })
	}
}

func (g graph) load(edges []rrwd.Edge, options rrwd.ImportOptions) rrwd.ImportReport {
	g.t.Helper()
	report, err := g.Import(background, rowsOf(edges), options)
	require.NoError(g.t, err)
	return report
}

// apply queues edges written as text, and updates.
func (g graph) apply(edges string) rrwd.Report {
	g.t.Helper()
	require.NoError(g.t, g.UpdateEdges(background, slices.Values(parseEdges(edges))))
	return g.update()
}

func (g graph) update() rrwd.Report {
	g.t.Helper()
	report, err := g.Update(background)
	require.NoError(g.t, err)
	return report
}

func (g graph) status() rrwd.Status {
	g.t.Helper()
	status, err := g.Status(background)
	require.NoError(g.t, err)
	return status
}

func (g graph) verify() {
	g.t.Helper()
	verification, err := g.Verify(background)
	require.NoError(g.t, err)
	require.Empty(g.t, verification.Differences)
}

func collect[T any](t tester, values iter.Seq2[T, error], order func(a, b T) int) []T {
	t.Helper()
	var all []T
	for value, err := range values {
		require.NoError(t, err)
		all = append(all, value)
	}
	slices.SortFunc(all, order)
	return all
}

func byEnds(a, b rrwd.Edge) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Target, b.Target))
}

func (g graph) vertices() []string { return collect(g.t, g.Vertices(background), cmp.Compare) }
func (g graph) edges() []rrwd.Edge { return collect(g.t, g.Edges(background), byEnds) }

func (g graph) walks() []rrwd.Walk {
	return collect(g.t, g.Walks(background), func(a, b rrwd.Walk) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), a.Number-b.Number)
	})
}

func (g graph) clusters() []rrwd.Membership {
	return collect(g.t, g.Clusters(background), byMembership)
}

// requireModel checks every public view against the naive implementation.
func (g graph) requireModel(model *naive) {
	g.t.Helper()
	require.Equal(g.t, model.vertices(), g.vertices())
	edges, walks := model.edges(), model.walks()
	require.Equal(g.t, edges, g.edges())
	require.Equal(g.t, walks, g.walks())
	require.Equal(g.t, naiveClusters(walks, model.MinLevel), g.clusters())

	status, count := g.status(), len(edges)
	if !model.Directed {
		count /= 2
	}
	require.EqualValues(g.t, len(model.out), status.Vertices)
	require.EqualValues(g.t, count, status.Edges)
}

func modelOf(settings rrwd.Settings, edges []rrwd.Edge) *naive {
	model := newNaive(settings)
	for _, e := range edges {
		model.set(e.Source, e.Target, e.Weight)
	}
	return model
}

func shaped(walks int, seed int64, minLevel int) rrwd.Settings {
	settings := defaults
	settings.Walks, settings.Seed, settings.MinLevel = walks, seed, minLevel
	return settings
}
