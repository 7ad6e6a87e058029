package faults_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// A round runs one command, the victim, among writers, a reader and another updater. It lets one
// fault strike, and checks the outcome.
type round struct {
	*harness
	t       *testing.T
	graph   *graph
	command string
	fault   fault
	moment  int64 // the victim's message at which the fault strikes, unless COMMIT comes first

	victim   chan *os.Process
	messages atomic.Int64
	struck   atomic.Bool
	striking sync.Mutex
	hurt     atomic.Bool // one of the others has failed
}

func (r *round) play(random *rand.Rand) {
	ctx, cancel := context.WithTimeout(r.t.Context(), hangTimeout)
	defer cancel()
	g := r.graph
	require.NoError(r.t, g.send(ctx, random, 1+random.IntN(80)))

	schema, args, file := g.Schema(), []string{r.command}, write{}
	switch r.command {
	case "import":
		file, args = g.draftImport(r.t, random)
	case "migrate":
		schema, args = pgtest.Schema(r.t), migrateArgs()
	case "distribute":
		schema, args = pgtest.Schema(r.t), migrateArgs()
		r.program.run(r.t, schema, "migrate")
		r.program.run(r.t, schema, "import", shopFile)
	}

	stopOthers := r.startOthers(ctx, random)
	defer stopOthers()
	succeeded, said := r.runVictim(ctx, schema, args)
	// A full disk goes unnoticed until a file has to grow.
	for deadline := time.Now().Add(2 * time.Second); r.fault.lasts && !r.hurt.Load() && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	stopOthers()
	if r.fault.heal != nil {
		r.fault.heal(r)
	}
	r.cutNextCommit.Store(false)
	g.pool.Reset()
	if r.fault.name == noFault.name {
		require.True(r.t, succeeded, "rrwd failed without a fault: %s", said)
		require.False(r.t, r.hurt.Load(), "another client failed without a fault")
	}
	require.False(r.t, succeeded && r.fault.certain, "the fault had no effect: %s", said)
	if succeeded && r.command == "import" {
		g.acknowledge(file)
	}

	applied := r.check(ctx)
	if strings.Contains(said, "was not imported") {
		assert.NotContains(r.t, applied, file.name(), said)
	}
	switch r.command {
	case "migrate":
		r.checkMigration(schema, succeeded)
	case "distribute":
		r.checkDistribution(schema, succeeded)
	}
	r.tally.round([]string{r.fault.group(), "victim: " + r.command, "graph: " + g.kind, "all"}, !succeeded, r.hurt.Load())
}

func (r *round) runVictim(ctx context.Context, schema string, args []string) (succeeded bool, said string) {
	dsn, stop := startProxy(r.t, r.graph.Schema(), r.trip)
	defer stop()
	command, output := r.program.command(ctx, dsn, schema, args...)
	require.NoError(r.t, command.Start())
	r.victim <- command.Process
	succeeded = command.Wait() == nil
	r.striking.Lock()
	defer r.striking.Unlock()
	require.NoError(r.t, ctx.Err(), "rrwd hung: %s", output)
	require.True(r.t, r.struck.Load(), "rrwd ended before the fault: %s", output)
	require.LessOrEqual(r.t, command.ProcessState.ExitCode(), 1, "rrwd crashed: %s", output)
	return succeeded, output.String()
}

func (r *round) trip(isCommit bool) func(cut func()) {
	due := r.messages.Add(1) >= r.moment && !r.fault.atCommit || isCommit
	if !due || r.struck.Swap(true) {
		return nil
	}
	r.striking.Lock()
	return func(cut func()) {
		defer r.striking.Unlock()
		assert.NoError(r.t, r.fault.strike(r, cut))
	}
}

// startOthers starts those who work beside the victim. They may fail once the fault has struck.
func (r *round) startOthers(ctx context.Context, random *rand.Rand) (stop func()) {
	g := r.graph
	var group sync.WaitGroup
	running, end := context.WithCancel(ctx)
	repeat := func(longestPause time.Duration, done *atomic.Int64, work func(*rand.Rand) error) {
		random := rand.New(rand.NewPCG(random.Uint64(), 0))
		group.Go(func() {
			for {
				select {
				case <-running.Done():
					return
				case <-time.After(time.Duration(random.Int64N(int64(longestPause)))):
				}
				switch err := work(random); {
				case err == nil:
					done.Add(1)
				case errors.Is(err, errBroken), errors.Is(err, rrwd.ErrDamaged), ctx.Err() != nil, !r.struck.Load():
					assert.NoError(r.t, err)
					return
				default:
					r.hurt.Store(true)
					if g.twin != nil {
						return // a COMMIT with no answer must not be overtaken
					}
				}
			}
		})
	}
	for range r.writers() {
		repeat(20*time.Millisecond, &r.tally.writes, func(random *rand.Rand) error {
			return g.send(ctx, random, 1+random.IntN(4))
		})
	}
	repeat(150*time.Millisecond, &r.tally.updates, func(*rand.Rand) error {
		_, err := g.Update(ctx)
		return err
	})
	if !pgtest.Distributed() { // Citus gives no snapshot across shards
		repeat(60*time.Millisecond, &r.tally.reads, func(*rand.Rand) error { return g.read(ctx) })
	}
	return func() {
		end()
		group.Wait()
	}
}

// writers returns their number. Messages do not commute, so they come from one source at a time.
func (r *round) writers() int {
	switch {
	case r.graph.twin == nil:
		return 2
	case r.command == "import":
		return 0
	}
	return 1
}

// check finishes the work as the next run of cron would, and returns the writes that were applied.
func (r *round) check(ctx context.Context) (applied []string) {
	g := r.graph
	r.program.run(r.t, g.Schema(), "update")
	applied, err := g.audit(ctx)
	require.NoError(r.t, err)
	closed, acknowledged := g.settle(applied)
	require.Subset(r.t, applied, acknowledged, "acknowledged, and not applied")
	r.tally.unacknowledged += len(closed) - len(acknowledged)
	if g.twin != nil {
		g.requireCrowdsOfTwin(ctx, r.t, closed)
	}
	r.program.run(r.t, g.Schema(), "verify")
	_, err = g.pool.Exec(ctx, g.qualify("DELETE FROM rrwd.receipts WHERE name = ANY ($1)"), applied)
	require.NoError(r.t, err)
	return applied
}

// checkMigration checks that a schema is whole or absent, and that the next command needs no help.
func (r *round) checkMigration(schema string, succeeded bool) {
	graphs, err := r.graph.Graphs(r.t.Context())
	require.NoError(r.t, err)
	if succeeded || slices.Contains(graphs, schema) {
		r.program.run(r.t, schema, "status")
	}
	if pgtest.Distributed() {
		r.program.run(r.t, schema, migrateArgs()...)
	}
	r.program.run(r.t, schema, "import", shopFile)
	r.program.run(r.t, schema, "verify")
}

// checkDistribution checks that a filled schema is spread wholly or not at all, and has kept its
// rows, both now and after a second try.
func (r *round) checkDistribution(schema string, succeeded bool) {
	spread := func() (tables int) {
		require.NoError(r.t, r.graph.pool.QueryRow(r.t.Context(), `SELECT count(*) FROM pg_dist_partition
			JOIN pg_class ON oid = logicalrelid WHERE relnamespace = $1::text::regnamespace`, schema).Scan(&tables))
		return tables
	}
	r.program.run(r.t, schema, "verify") // which compares the rows with the counts in the state
	before := spread()
	r.program.run(r.t, schema, migrateArgs()...)
	r.program.run(r.t, schema, "verify")
	require.Positive(r.t, spread())
	if succeeded || before > 0 {
		require.Equal(r.t, spread(), before, "tables that were distributed")
	}
}
