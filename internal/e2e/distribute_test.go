package e2e_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

const pathAndChord = "a-b:1 b-c:2 c-d:3 b-d:2"

func needCluster(t *testing.T) {
	t.Helper()
	if !pgtest.Distributed() {
		t.Skip("needs a Citus cluster: see docs/scaling.md")
	}
}

// newLocalGraph is newGraph, never distributed.
func newLocalGraph(t *testing.T) graph {
	t.Helper()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	require.NoError(t, g.CreateDatabaseTables(background))
	return g
}

func TestDistributeNeedsCitus(t *testing.T) {
	t.Parallel()
	g := newLocalGraph(t)
	if value[bool](g, "SELECT EXISTS (SELECT FROM pg_extension WHERE extname = 'citus')") {
		t.Skip("needs a database without Citus")
	}
	require.ErrorContains(t, g.Distribute(background), "CREATE EXTENSION citus")
}

func TestDistributeKeepsAFilledSchema(t *testing.T) {
	t.Parallel()
	needCluster(t)
	g := newLocalGraph(t)
	g.apply(pathAndChord)
	require.NoError(t, g.UpdateEdge(background, "d", "e", 4))
	for range 2 {
		require.NoError(t, g.Distribute(background))
	}
	g.requireModel(modelOf(defaults, parseEdges(pathAndChord)))

	const tables = "SELECT relname::text FROM citus_tables JOIN pg_class ON oid = table_name " +
		"WHERE relnamespace = $1::text::regnamespace AND citus_table_type = $2"
	assert.Equal(t, []string{"vertex_keys"}, column[string](g, tables, g.Schema(), "reference"))
	assert.Subset(t, column[string](g, tables, g.Schema(), "distributed"), []string{"packed_edges", "packed_walks", "packed_baskets"})
	assert.Zero(t, value[int](g, "SELECT pg_relation_size('rrwd.packed_edges')"), "the coordinator keeps no copy")

	assert.False(t, g.update().Rebuilt)
	g.requireModel(modelOf(defaults, parseEdges(pathAndChord+" d-e:4")))
}

// withholdEdges leaves a worker as if it had been lost between PREPARE and COMMIT PREPARED: the
// edges of a vertex are in a prepared transaction of the given name. It returns the worker.
func (g graph) withholdEdges(key, name string) *pgx.Conn {
	g.t.Helper()
	id := value[int64](g, "SELECT id FROM rrwd.vertex_keys WHERE key = $1", key)
	data := value[[]byte](g, "SELECT data FROM rrwd.packed_edges WHERE vertex = $1", id)
	g.exec("DELETE FROM rrwd.packed_edges WHERE vertex = $1", id)

	// Until it commits, the lock of this recovery keeps out others, which would find only half of what follows.
	coordinator, err := sharedPool().Begin(background)
	require.NoError(g.t, err)
	defer coordinator.Rollback(background)
	_, err = coordinator.Exec(background, "SELECT recover_prepared_transactions()")
	require.NoError(g.t, err)

	config := sharedPool().Config().ConnConfig
	var shard, group int
	require.NoError(g.t, coordinator.QueryRow(background, g.qualify(`
		SELECT shardid, groupid, nodename, nodeport FROM pg_dist_placement JOIN pg_dist_node USING (groupid)
		WHERE shardid = get_shard_id_for_distribution_column('rrwd.packed_edges', $1::bigint)`), id,
	).Scan(&shard, &group, &config.Host, &config.Port))
	config.Fallbacks = nil
	worker, err := pgx.ConnectConfig(background, config)
	require.NoError(g.t, err)
	g.t.Cleanup(func() { _ = worker.Close(background) })

	_, err = worker.Exec(background, g.qualify(fmt.Sprintf(
		`BEGIN; INSERT INTO rrwd.packed_edges_%d VALUES (%d, 0, '\x%x'); PREPARE TRANSACTION '%s'`, shard, id, data, name)))
	require.NoError(g.t, err)
	_, err = coordinator.Exec(background, "INSERT INTO pg_dist_transaction (groupid, gid) VALUES ($1, $2)", group, name)
	require.NoError(g.t, err)
	require.NoError(g.t, coordinator.Commit(background))
	return worker
}

func TestUpdateRecoversALostCommit(t *testing.T) {
	t.Parallel()
	needCluster(t)
	g := newGraph(t)
	g.apply(pathAndChord)
	// Citus names its own by group, process, transaction and connection.
	g.withholdEdges("b", fmt.Sprintf("citus_0_1_%d_0", rand.Int64()))
	g.apply("b-e:5")
	g.requireModel(modelOf(defaults, parseEdges(pathAndChord+" b-e:5")))
}

func TestUpdateRefusesWhileACommitIsPending(t *testing.T) {
	t.Parallel()
	needCluster(t)
	g, other := newGraph(t), newGraph(t)
	g.apply(pathAndChord)
	require.NoError(t, g.UpdateEdge(background, "b", "e", 5))
	worker := g.withholdEdges("b", g.Schema()) // recovery leaves this name alone

	_, err := g.Update(background)
	assert.ErrorIs(t, err, rrwd.ErrUnsettled)
	_, err = g.Verify(background)
	assert.ErrorIs(t, err, rrwd.ErrUnsettled)
	_, err = other.Update(background)
	assert.NoError(t, err)

	_, err = worker.Exec(background, "COMMIT PREPARED '"+g.Schema()+"'")
	require.NoError(t, err)
	assert.EqualValues(t, 1, g.update().Changes)
	g.requireModel(modelOf(defaults, parseEdges(pathAndChord+" b-e:5")))
}
