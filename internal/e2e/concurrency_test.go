package e2e_test

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// Each transaction of a writer adds 1 to a random edge and to the edge "sum"-"total". So in every
// whole state that edge weighs as much as all others together.
func TestWritersReadersAndUpdatersAtOnce(t *testing.T) {
	t.Parallel()
	const writers, writes = 4, 150
	g := newGraph(t)
	var applied, snapshots atomic.Int64
	var writing, others errgroup.Group
	running, stop := context.WithCancel(background)

	counts := make([]map[[2]string]float64, writers)
	for w := range writers {
		counts[w] = make(map[[2]string]float64)
		writing.Go(func() (err error) {
			random := rand.New(rand.NewPCG(uint64(w), 0))
			for i := 0; i < writes && err == nil; i++ {
				a, b := strconv.Itoa(random.IntN(6)), strconv.Itoa(6+random.IntN(6))
				counts[w][[2]string{a, b}]++
				err = pgx.BeginFunc(background, sharedPool(), func(tx pgx.Tx) error {
					if err := g.WithTx(tx).IncrementEdge(background, a, b, 1); err != nil {
						return err
					}
					return g.WithTx(tx).IncrementEdge(background, "sum", "total", 1)
				})
			}
			return err
		})
	}
	for range 2 {
		others.Go(func() error {
			for running.Err() == nil {
				report, err := g.Update(background)
				if applied.Add(report.Changes); err != nil {
					return err
				}
			}
			return nil
		})
		if pgtest.Distributed() { // shards have no common snapshot
			continue
		}
		others.Go(func() (err error) {
			for ; err == nil && (running.Err() == nil || snapshots.Load() == 0); snapshots.Add(1) {
				err = pgx.BeginTxFunc(background, sharedPool(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
					checkWholeState(t, g.WithTx(tx))
					return nil
				})
			}
			return err
		})
	}
	err := writing.Wait()
	stop()
	require.NoError(t, others.Wait())
	require.NoError(t, err)

	assert.EqualValues(t, 2*writes*writers, applied.Load()+g.update().Changes)
	model := newNaive(defaults)
	model.set("sum", "total", writers*writes)
	for _, count := range counts {
		for pair, n := range count {
			model.increment(pair[0], pair[1], n)
		}
	}
	g.requireModel(model)
}

// checkWholeState checks that a snapshot has whole transactions, and the clusters of its own edges.
func checkWholeState(t *testing.T, s *rrwd.Session) {
	edges := collect(t, s.Edges(background), byEnds)
	balance := 0.0
	for _, edge := range edges {
		if edge.Source == "sum" || edge.Source == "total" {
			edge.Weight = -edge.Weight
		}
		balance += edge.Weight
	}
	assert.Zero(t, balance)
	assert.Equal(t, naiveClusters(modelOf(defaults, edges).walks(), 5), collect(t, s.Clusters(background), byMembership))
}

func TestLateCommitIsAppliedOnce(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	late, err := sharedPool().Begin(background)
	require.NoError(t, err)
	defer late.Rollback(background)
	require.NoError(t, g.WithTx(late).IncrementEdge(background, "a", "b", 1))
	require.NoError(t, g.IncrementEdge(background, "a", "b", 10))

	assert.EqualValues(t, 1, g.update().Changes)
	require.NoError(t, late.Commit(background))
	assert.EqualValues(t, 1, g.update().Changes)
	assert.Zero(t, g.update().Changes)
	assert.Equal(t, parseEdges("a-b:11 b-a:11"), g.edges())
}

// An import that is stuck in the middle of its file holds the lock, and nothing else.
func TestRunningImportBlocksOnlyUpdaters(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	require.NoError(t, g.UpdateEdge(background, "b", "c", 1))
	ctx, cancel := context.WithCancel(background)
	_, err := g.Import(ctx, func(yield func(rrwd.Edge, error) bool) {
		yield(rrwd.Edge{Source: "x", Target: "y", Weight: 1}, nil)

		_, err := g.with(rrwd.Options{NoWait: true}).Update(background)
		require.ErrorIs(t, err, rrwd.ErrBusy)
		require.NoError(t, g.CreateDatabaseTables(background))
		require.NoError(t, g.UpdateEdge(background, "c", "d", 1))
		require.Equal(t, parseEdges("a-b:1 b-a:1"), g.edges())
		for edge, err := range g.Export(background) {
			require.NoError(t, err)
			require.ElementsMatch(t, []string{"a", "b"}, []string{edge.Source, edge.Target})
		}
		if !pgtest.Distributed() { // where it waits for the import
			g.verify()
		}
		cancel()
	}, rrwd.ImportOptions{Replace: true})
	require.ErrorIs(t, err, context.Canceled)

	g.update()
	g.requireModel(modelOf(defaults, parseEdges("a-b:1 b-c:1 c-d:1")))
}

func TestMigrationsAtOnce(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return g.CreateDatabaseTables(background) })
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, defaults, g.status().Settings)
}

func TestThroughPgBouncer(t *testing.T) {
	t.Parallel()
	c, err := rrwd.Open(background, pgtest.Pooler(t), rrwd.Options{Schema: pgtest.Schema(t)})
	require.NoError(t, err)
	defer c.Close()
	require.NoError(t, c.CreateDatabaseTables(background))
	g, edges := graph{c, t}, risingChain(30)

	var group errgroup.Group
	for _, edge := range edges {
		group.Go(func() error {
			if err := c.IncrementEdge(background, edge.Source, edge.Target, edge.Weight); err != nil {
				return err
			}
			_, err := c.Update(background)
			return err
		})
	}
	require.NoError(t, group.Wait())
	g.requireModel(modelOf(defaults, edges))
	g.verify()
}
