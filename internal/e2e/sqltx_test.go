package e2e_test

import (
	"database/sql"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestDatabaseSQLQueuesWhatPgxDoes(t *testing.T) {
	t.Parallel()
	at, odd := time.Date(2024, 3, 9, 1, 2, 3, 999_999_999, time.FixedZone("", 3600)), "é\"{,}\\ NULL"
	fill := func(q *rrwd.Queue) error {
		return errors.Join(
			q.AddVertex(background, odd),
			q.UpdateEdges(background, slices.Values([]rrwd.Edge{{Source: "a", Target: odd, Weight: math.MaxFloat64}, {Source: "a", Target: "b"}})),
			q.IncrementEdge(background, "a", "b", -math.SmallestNonzeroFloat64),
			q.AddBasket(background, rrwd.Basket{ID: "1", Items: []string{odd, "NULL"}, At: at, Weight: 3}),
			q.AddBasket(background, rrwd.Basket{ID: "empty"}),
			q.AddMessage(background, rrwd.Message{Author: "ana", Text: "a\x00b \xff", At: at, ID: "7"}),
			q.RemoveAuthors(background, slices.Values([]string{})))
	}
	queued := func(g graph) []string {
		return column[string](g, "SELECT (op, source, target, weight, items, body, nullif(at, queued_at), at IS NULL)::text FROM rrwd.delta ORDER BY id")
	}
	db := stdlib.OpenDBFromPool(sharedPool())
	defer db.Close()
	viaPgx, viaSQL := newGraph(t), newGraph(t)
	require.NoError(t, fill(&viaPgx.Queue))

	for _, end := range []func(*sql.Tx) error{(*sql.Tx).Rollback, (*sql.Tx).Commit} {
		tx, err := db.BeginTx(background, nil)
		require.NoError(t, err)
		queue := viaSQL.WithSQLTx(tx)
		require.ErrorIs(t, queue.AddVertices(background, slices.Values([]string{"fine", ""})), rrwd.ErrInvalid)
		require.NoError(t, fill(queue), "a refusal must spare the transaction")
		assert.Empty(t, queued(viaSQL))
		require.NoError(t, end(tx))
	}
	assert.Equal(t, queued(viaPgx), queued(viaSQL))

	viaSQL.update()
	assert.ErrorIs(t, viaSQL.WithSQLTx(db).RemoveBasket(background, "1"), rrwd.ErrInvalid, "the graph is fed by edges")
}
