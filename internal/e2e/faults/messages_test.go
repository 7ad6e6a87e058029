package faults_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

// messageSettings make a basket of each message, so that the ledger accounts for messages too.
var messageSettings = []string{"hashtags=true", "clock=events", "active_for=6h", "keep_snapshots=48h"}

// messages returns the write's baskets as hashtags. They have no ids, so one that is applied twice
// counts twice. Each write has an hour of its own, so that every update takes a snapshot.
func (w write) messages() (messages []rrwd.Message) {
	hour := time.Date(2000, 1, 1, w.number, 0, 0, 0, time.UTC)
	for i, basket := range w.baskets {
		messages = append(messages, rrwd.Message{
			Author: basket.Items[0], Text: "#" + strings.Join(basket.Items, " #"), At: hour.Add(time.Duration(i) * time.Second),
		})
	}
	return messages
}

// crowdRows include the private terms of the active messages.
const crowdRows = `
SELECT m::text FROM rrwd.crowd_members AS m UNION ALL SELECT c::text FROM rrwd.crowds AS c
UNION ALL SELECT a::text FROM rrwd.active_messages AS a ORDER BY 1`

// requireCrowdsOfTwin gives newly applied writes to the twin, which meets no fault, and compares.
func (g *graph) requireCrowdsOfTwin(ctx context.Context, t *testing.T, writes []write) {
	slices.SortFunc(writes, func(a, b write) int { return a.number - b.number })
	var messages []rrwd.Message
	for _, w := range writes {
		messages = append(messages, w.messages()...)
	}
	require.NoError(t, g.twin.AddMessages(ctx, slices.Values(messages)))
	_, err := g.twin.Update(ctx)
	require.NoError(t, err)

	rowsOf := func(g *graph) []string {
		rows, _ := g.pool.Query(ctx, g.qualify(crowdRows))
		found, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		require.NotEmpty(t, found)
		return found
	}
	require.Equal(t, rowsOf(g.twin), rowsOf(g))
}
