package faults_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5"
)

// errBroken marks a broken promise, which no fault excuses.
var errBroken = errors.New("broken promise")

// audit checks that, in one snapshot, the edges are the sum of just those writes that are committed
// and have left the queue. It returns their names.
func (g *graph) audit(ctx context.Context) (applied []string, err error) {
	found := weights{}
	err = pgx.BeginTxFunc(ctx, g.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, g.qualify(`SELECT name FROM rrwd.receipts
			WHERE xmin NOT IN (SELECT xmin FROM rrwd.delta UNION ALL SELECT xmin FROM rrwd.follow_notes)`))
		if applied, err = pgx.CollectRows(rows, pgx.RowTo[string]); err != nil {
			return err
		}
		for key, err := range g.WithTx(tx).Vertices(ctx) {
			if err != nil {
				return err
			}
			if key = untagged(key); strings.HasPrefix(key, "write") {
				applied = append(applied, key)
			}
		}
		for edge, err := range g.WithTx(tx).Edges(ctx) {
			if err != nil {
				return err
			}
			found[[2]string{untagged(edge.Source), untagged(edge.Target)}] += edge.Weight
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if want := g.expect(applied); !maps.Equal(want, found) {
		return nil, fmt.Errorf("%w: the edges are not those of the applied writes:\nwant %v\nhave %v", errBroken, want, found)
	}
	return applied, nil
}

func untagged(key string) string { return strings.TrimPrefix(key, "#") }

// read checks that a reader sees whole updates: the right edges, and the clusters of those edges.
func (g *graph) read(ctx context.Context) error {
	if _, err := g.audit(ctx); err != nil {
		return err
	}
	verification, err := g.Verify(ctx)
	if len(verification.Differences) > 0 {
		return fmt.Errorf("%w: a reader saw %s", errBroken, verification.Differences)
	}
	return err
}
