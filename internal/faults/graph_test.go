package faults_test

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

//go:embed testdata/application.sql
var applicationSQL string

// errBroken marks a broken promise, which no fault excuses.
var errBroken = errors.New("broken promise")

// A graph is a schema as an application uses it.
type graph struct {
	*rrwd.Client
	ledger
	kind string // edges or baskets
	pool *pgxpool.Pool
}

func newGraph(t *testing.T, p program, pool *pgxpool.Pool, kind string, settings ...string) *graph {
	client, err := rrwd.New(pool, rrwd.Options{Schema: pgtest.Schema(t)})
	require.NoError(t, err)
	g := &graph{Client: client, ledger: ledger{open: map[string]write{}, settled: weights{}}, kind: kind, pool: pool}
	p.run(t, g.Schema(), migrateArgs()...)
	p.run(t, g.Schema(), append([]string{"settings", "walks=4"}, settings...)...)
	require.NoError(t, execute(g.qualify(applicationSQL)))
	return g
}

func (g *graph) qualify(query string) string {
	return strings.ReplaceAll(query, "rrwd.", g.Schema()+".")
}

// send queues a write, and its receipt, in one transaction.
func (g *graph) send(ctx context.Context, w write) error {
	err := pgx.BeginFunc(ctx, g.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, g.qualify("INSERT INTO rrwd.receipts VALUES ($1)"), w.name); err != nil {
			return err
		}
		return g.queue(ctx, g.WithTx(tx), w)
	})
	if err == nil {
		g.acknowledge(w)
	}
	return err
}

func (g *graph) queue(ctx context.Context, s *rrwd.Session, w write) error {
	switch {
	case g.kind == "edges":
		return s.IncrementEdges(ctx, slices.Values(w.pairs()))
	case w.sign > 0:
		return s.AddBaskets(ctx, slices.Values(w.baskets))
	}
	for _, basket := range w.baskets {
		if err := s.RemoveBasket(ctx, basket.ID); err != nil {
			return err
		}
	}
	return nil
}

// importArgs saves a write as a file. In place of a receipt it has a vertex with the write's name.
func (g *graph) importArgs(t *testing.T, w write) []string {
	path := filepath.Join(t.TempDir(), "import.csv")
	args, text := []string{"import", path, "--as", g.kind}, ""
	if g.kind == "edges" {
		args, text = append(args, "--add"), "source,target\n"
		for _, edge := range w.pairs() {
			text += edge.Source + "," + edge.Target + "\n"
		}
	} else {
		text = "basket,item\n"
		for _, basket := range w.baskets {
			for _, item := range basket.Items {
				text += basket.ID + "," + item + "\n"
			}
		}
	}
	require.NoError(t, os.WriteFile(path, []byte(text+w.name+","+w.name+"\n"), 0o600))
	return args
}

// audit checks that, in one snapshot, the edges are the sum of just those writes that are committed
// and have left the queue. It returns their names.
func (g *graph) audit(ctx context.Context) (applied []string, err error) {
	found := weights{}
	err = pgx.BeginTxFunc(ctx, g.pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, g.qualify("SELECT name FROM rrwd.receipts WHERE xmin NOT IN (SELECT xmin FROM rrwd.delta)"))
		if applied, err = pgx.CollectRows(rows, pgx.RowTo[string]); err != nil {
			return err
		}
		for key, err := range g.WithTx(tx).Vertices(ctx) {
			if err != nil {
				return err
			}
			if strings.HasPrefix(key, "write") {
				applied = append(applied, key)
			}
		}
		for edge, err := range g.WithTx(tx).Edges(ctx) {
			if err != nil {
				return err
			}
			found[[2]string{edge.Source, edge.Target}] += edge.Weight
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
