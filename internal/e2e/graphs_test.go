package e2e_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// A manyGraphs is a database of its own, in which the graph broken fails, and four graphs are locked.
type manyGraphs struct {
	*rrwd.Client
	t     *testing.T
	admin *pgx.Conn // holds the locks until it commits
}

func newManyGraphs(t *testing.T) manyGraphs {
	t.Helper()
	pgtest.SkipIfDistributed(t, "a new database has no workers")
	dsn := pgtest.Database(t)
	client, err := rrwd.Open(background, dsn, rrwd.Options{Schema: "first"})
	require.NoError(t, err)
	t.Cleanup(client.Close)
	admin, err := pgx.Connect(background, dsn)
	require.NoError(t, err)
	t.Cleanup(func() { admin.Close(background) })
	m := manyGraphs{client, t, admin}
	for _, schema := range []string{"first", "broken", "locked1", "locked2", "locked3", "locked4", "other"} {
		m.create(schema)
	}
	m.exec(`DROP TABLE broken.packed_walks CASCADE; CREATE SCHEMA foreign_graph; CREATE TABLE foreign_graph.rrwd_version ();
		ALTER TABLE foreign_graph.rrwd_version OWNER TO pg_monitor`)
	m.exec("BEGIN; SELECT FROM locked1.rrwd_version, locked2.rrwd_version b, locked3.rrwd_version c, locked4.rrwd_version d FOR UPDATE")
	return m
}

func (m manyGraphs) create(schema string) {
	g, err := m.Graph(schema)
	require.NoError(m.t, err)
	require.NoError(m.t, g.CreateDatabaseTables(background))
	require.NoError(m.t, g.AddEdge(background, "a", "b", 1))
}

func (m manyGraphs) exec(statements string) {
	_, err := m.admin.Exec(background, statements)
	require.NoError(m.t, err)
}

func TestUpdateAllGoesOnPastFailingAndLockedGraphs(t *testing.T) {
	t.Parallel()
	m, outcomes := newManyGraphs(t), map[string]error{}
	require.NoError(t, m.UpdateAll(background, func(schema string, report rrwd.Report, err error) {
		if outcomes[schema] = err; len(outcomes) == 3 {
			m.exec("COMMIT")
		}
		assert.Equal(t, schema != "broken", report.Edges == 1, schema)
	}))
	assert.Len(t, outcomes, 7, "another role's graph is left alone")
	require.Error(t, outcomes["broken"])
}

func TestRunKeepsOtherGraphsFresh(t *testing.T) {
	t.Parallel()
	m := newManyGraphs(t)
	var applied, failed sync.Map
	note := func(schema string, report rrwd.Report, err error) {
		if err != nil {
			failed.Store(schema, true)
		} else if report.Changes > 0 {
			applied.Store(schema, true)
		}
	}
	await := func(seen *sync.Map, schemas ...string) {
		for _, schema := range schemas {
			soon(t, func() bool { _, found := seen.Load(schema); return found })
		}
	}
	ctx, stop := context.WithCancel(background)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() {
		assert.NoError(t, m.Run(ctx, rrwd.RunOptions{
			Interval: 10 * time.Millisecond, Others: note, Updated: func(report rrwd.Report, err error) { note("first", report, err) },
		}))
	})
	await(&applied, "first", "other")
	await(&failed, "broken")
	m.create("later")
	await(&applied, "later")
	m.exec("COMMIT")
	await(&applied, "locked1", "locked4")
	for schema := range failed.Range {
		assert.Equal(t, "broken", schema)
	}
}
