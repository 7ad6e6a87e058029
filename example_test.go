package rrwd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// The example of the report, section 3.2: a new heavy edge moves vertex 1 to another cluster.
func Example() {
	ctx := context.Background()
	schema, drop := pgtest.TempSchema()
	defer drop()

	c, err := rrwd.Open(ctx, pgtest.DSN(), rrwd.Options{Schema: schema})
	check(err)
	defer c.Close()
	check(c.CreateDatabaseTables(ctx))

	for _, vertex := range []string{"1", "2", "3", "4", "5"} {
		check(c.AddVertex(ctx, vertex))
	}
	check(c.AddEdge(ctx, "1", "2", 1))
	check(c.AddEdge(ctx, "3", "2", 2))
	check(c.AddEdge(ctx, "4", "3", 1))
	check(c.AddEdge(ctx, "4", "5", 1))
	_, err = c.Init(ctx)
	check(err)
	before, err := c.GetSameCluster(ctx, "1", 5)
	check(err)

	check(c.UpdateEdge(ctx, "4", "3", 2))
	check(c.UpdateEdge(ctx, "1", "5", 3))
	_, err = c.Update(ctx)
	check(err)
	after, err := c.GetSameCluster(ctx, "1", 5)
	check(err)

	fmt.Println(before, after)
	// Output: [2] [5]
}

// A change that is queued in the application's own transaction counts only if that commits.
func ExampleClient_WithTx() {
	ctx := context.Background()
	schema, drop := pgtest.TempSchema()
	defer drop()

	pool, err := rrwd.Connect(ctx, pgtest.DSN())
	check(err)
	defer pool.Close()
	c, err := rrwd.New(pool, rrwd.Options{Schema: schema})
	check(err)
	check(c.CreateDatabaseTables(ctx))

	check(pgx.BeginFunc(ctx, pool, func(tx pgx.Tx) error {
		// The application would store its order here.
		return c.WithTx(tx).IncrementEdge(ctx, "tent", "stove", 1)
	}))

	report, err := c.Update(ctx)
	check(err)
	fmt.Println(report.Changes, "change,", report.Vertices, "vertices")
	// Output: 1 change, 2 vertices
}

func ExampleClient_Import() {
	ctx := context.Background()
	schema, drop := pgtest.TempSchema()
	defer drop()

	c, err := rrwd.Open(ctx, pgtest.DSN(), rrwd.Options{Schema: schema})
	check(err)
	defer c.Close()
	check(c.CreateDatabaseTables(ctx))

	edges := func(yield func(rrwd.Edge, error) bool) {
		_ = yield(rrwd.Edge{Source: "tent", Target: "stove", Weight: 2}, nil) &&
			yield(rrwd.Edge{Source: "stove", Target: "gas", Weight: 9}, nil)
	}
	_, err = c.Import(ctx, edges, rrwd.ImportOptions{})
	check(err)

	members, err := c.SameCluster(ctx, "gas", rrwd.DefaultLevel)
	check(err)
	fmt.Println(members[0].Key)
	// Output: stove
}
