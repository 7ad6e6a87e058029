package faults_test

import (
	"context"
	_ "embed"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

//go:embed testdata/application.sql
var applicationSQL string

// A graph is a schema as an application uses it.
type graph struct {
	*rrwd.Client
	ledger
	kind string // edges, baskets, messages, or table for one that it follows
	twin *graph // for messages
	pool *pgxpool.Pool
}

func newGraph(t *testing.T, p program, pool *pgxpool.Pool, kind string, settings ...string) *graph {
	client, err := rrwd.New(pool, rrwd.Options{Schema: pgtest.Schema(t)})
	require.NoError(t, err)
	g := &graph{Client: client, ledger: ledger{open: map[string]write{}, settled: weights{}}, kind: kind, pool: pool}
	p.run(t, g.Schema(), migrateArgs()...)
	p.run(t, g.Schema(), append([]string{"settings", "walks=4"}, settings...)...)
	require.NoError(t, execute(g.qualify(applicationSQL)))
	if kind == "table" {
		p.run(t, g.Schema(), "follow", g.qualify("rrwd.lines"), "--basket", "basket", "--item", "item")
	}
	return g
}

func (g *graph) qualify(query string) string {
	return strings.ReplaceAll(query, "rrwd.", g.Schema()+".")
}

// send queues a new write of n baskets, and its receipt, in one transaction.
func (g *graph) send(ctx context.Context, random *rand.Rand, n int) error {
	w := g.draft(random, n, g.kind != "messages")
	err := pgx.BeginFunc(ctx, g.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, g.qualify("INSERT INTO rrwd.receipts VALUES ($1)"), w.name()); err != nil {
			return err
		}
		if g.kind == "table" {
			return g.writeLines(ctx, tx, w)
		}
		return g.queue(ctx, g.WithTx(tx), w)
	})
	if err == nil {
		g.acknowledge(w)
	}
	return err
}

func (g *graph) writeLines(ctx context.Context, tx pgx.Tx, w write) error {
	query := "INSERT INTO rrwd.lines SELECT $1, unnest($2::text[])"
	if w.sign < 0 {
		query = "DELETE FROM rrwd.lines WHERE basket = $1 AND item = ANY ($2)"
	}
	var batch pgx.Batch
	for _, basket := range w.baskets {
		batch.Queue(g.qualify(query), basket.ID, basket.Items)
	}
	return tx.SendBatch(ctx, &batch).Close()
}

func (g *graph) queue(ctx context.Context, s *rrwd.Session, w write) error {
	switch {
	case g.kind == "edges":
		return s.IncrementEdges(ctx, slices.Values(w.pairs()))
	case g.kind == "messages":
		return s.AddMessages(ctx, slices.Values(w.messages()))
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

// draftImport returns a write, and the command that imports it. In place of a receipt it has a
// basket of one item, which leaves a vertex with the write's name.
func (g *graph) draftImport(t *testing.T, random *rand.Rand) (w write, args []string) {
	w = g.draft(random, 50, false)
	w.baskets = append(w.baskets, rrwd.Basket{ID: w.name(), Items: []string{w.name()}})
	g.open[w.name()] = w
	path := filepath.Join(t.TempDir(), "import.csv")
	args = []string{"import", path, "--as", g.kind}
	var rows []string
	switch g.kind {
	case "edges":
		args, rows = append(args, "--add"), []string{"source,target", w.name() + "," + w.name()}
		for _, edge := range w.pairs() {
			rows = append(rows, edge.Source+","+edge.Target)
		}
	case "baskets":
		rows = []string{"basket,item"}
		for _, basket := range w.baskets {
			for _, item := range basket.Items {
				rows = append(rows, basket.ID+","+item)
			}
		}
	case "messages":
		rows = []string{"author,text,time"}
		for _, m := range w.messages() {
			rows = append(rows, m.Author+","+m.Text+","+m.At.Format(time.RFC3339))
		}
	}
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(rows, "\n")+"\n"), 0o600))
	return w, args
}
