package main

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

// limitedStage runs as a role that owns an imported graph and has a connection limit, or -1 for
// none. Its own connection is another role's.
func limitedStage(t *testing.T, limit int) stage {
	pgtest.NeedsSession(t, "it logs in as another role")
	pgtest.SkipIfDistributed(t, "Citus makes connections of its own as the role")
	conn, err := pgx.Connect(t.Context(), pgtest.DSN())
	require.NoError(t, err)
	role, server := pgtest.Schema(t), conn.Config()
	s := stage{t: t, schema: role, conn: conn, dsn: fmt.Sprintf(
		"host='%s' port=%d dbname='%s' user=%s password=%[4]s", server.Host, server.Port, server.Database, role)}
	s.exec(fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%[1]s' CONNECTION LIMIT %d; CREATE SCHEMA AUTHORIZATION %[1]s; SET search_path = %[1]s", role, limit))
	t.Cleanup(func() {
		ctx := context.Background()
		_, err := conn.Exec(ctx, "ROLLBACK; DROP OWNED BY "+role+" CASCADE; DROP ROLE "+role)
		assert.NoError(t, err)
		assert.NoError(t, conn.Close(ctx))
	})
	s.run(0, "import", "../../examples/shop.csv")
	s.awaitCount(0, "pg_stat_activity WHERE usename = current_schema")
	return s
}

func (s stage) awaitCount(want int, rows string) {
	s.t.Helper()
	require.Eventually(s.t, func() bool {
		var count int
		err := s.conn.QueryRow(s.t.Context(), "SELECT count(*) FROM "+rows).Scan(&count)
		return err == nil && count == want
	}, time.Minute, 5*time.Millisecond)
}

// queueLargeUpdate queues so much that the update asks for further connections.
func (s stage) queueLargeUpdate() {
	s.exec("INSERT INTO delta (source, target, weight) SELECT 'v' || i, 'v' || (i * 7 + 1) % 300, i FROM generate_series(1, 600) i")
}

// answersAll sends reads and writes of many kinds at once.
func (s served) answersAll() {
	var requests sync.WaitGroup
	for range 3 {
		for _, path := range []string{
			"/readyz", "/v1/status", "/v1/edges", "/v1/cluster?vertex=tent", "/v1/related?vertex=tent",
			"/v1/changes/digest", "/v1/crowds/snapshot", "/v1/crowds/timeline",
		} {
			requests.Go(func() { assert.Equal(s.t, http.StatusOK, s.code(http.MethodGet, path, ""), path) })
		}
		requests.Go(func() { assert.Equal(s.t, http.StatusAccepted, s.code(http.MethodPost, "/v1/vertices", `["a"]`)) })
	}
	requests.Wait()
}

func TestWaitingUpdatesStarveNoRequest(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{-1, 2} {
		t.Run(fmt.Sprint("limit ", limit), func(t *testing.T) {
			t.Parallel()
			s := limitedStage(t, limit)
			s.queueLargeUpdate()
			s.exec("BEGIN; LOCK packed_members IN SHARE MODE")
			service := s.serve("--timeout", "2m")
			s.awaitHeld(1)

			var updates sync.WaitGroup
			for i := range 20 {
				key := fmt.Sprint("new", i)
				assert.Equal(t, http.StatusAccepted, service.code(http.MethodPost, "/v1/vertices", `["`+key+`"]`))
				updates.Go(func() {
					assert.Equal(t, http.StatusOK, service.code(http.MethodPost, "/v1/update", ""))
					assert.Equal(t, http.StatusOK, service.code(http.MethodGet, "/v1/edges?vertex="+key, ""), "the update began after the write")
				})
			}
			service.answersAll()
			s.exec("COMMIT")
			updates.Wait()
		})
	}
}

func TestAnUpdateOutlivesTheRequestForIt(t *testing.T) {
	t.Parallel()
	s := limitedStage(t, -1)
	s.exec("UPDATE state SET last_update_at = NULL") // so that the one look of serve leaves a mark
	service := s.serve("--timeout", "200ms", "--interval", "1h")
	s.awaitCount(0, "state WHERE last_update_at IS NULL")
	s.queueLargeUpdate()
	s.exec("BEGIN; LOCK packed_members IN SHARE MODE")
	assert.Equal(t, http.StatusGatewayTimeout, service.code(http.MethodPost, "/v1/update", ""))
	s.exec("COMMIT")
	s.awaitCount(0, "delta")
}

func TestARebuildCanBeTakenBackUnderAConnectionLimit(t *testing.T) {
	t.Parallel()
	s := limitedStage(t, 2)
	s.run(0, "settings", "walks=20", "--yes")
	s.awaitCount(0, "pg_stat_activity WHERE usename = current_schema")
	s.exec("BEGIN; LOCK packed_members IN SHARE MODE")
	s.serve()
	s.awaitHeld(1)
	stage{t: t, dsn: pgtest.DSN(), schema: s.schema}.run(0, "settings", "walks=10")
	s.exec("COMMIT")
}

func TestRequestsWaitWhenOthersUseTheRole(t *testing.T) {
	t.Parallel()
	s := limitedStage(t, 8)
	for range 5 {
		other, err := pgx.Connect(t.Context(), s.dsn)
		require.NoError(t, err)
		defer other.Close(t.Context())
	}
	s.serve().answersAll()
}

func TestLargeUpdateUnderAConnectionLimit(t *testing.T) {
	t.Parallel()
	for _, limit := range []int{1, 2} {
		s := limitedStage(t, limit)
		s.queueLargeUpdate()
		assert.Contains(t, s.run(0, "update", "--threads", "4"), "600 changes applied")
		s.awaitCount(0, "pg_stat_activity WHERE usename = current_schema")
		s.run(0, "verify")
	}
}
