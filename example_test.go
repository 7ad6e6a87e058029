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

// openEmptyGraph opens a client as the package's example does, on a schema that done drops.
func openEmptyGraph(ctx context.Context) (c *rrwd.Client, done func()) {
	schema, drop := pgtest.TempSchema()
	c, err := rrwd.Open(ctx, pgtest.DSN(), rrwd.Options{Schema: schema})
	check(err)
	check(c.CreateDatabaseTables(ctx))
	return c, func() {
		c.Close()
		drop()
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
	c, done := openEmptyGraph(ctx)
	defer done()

	edges := func(yield func(rrwd.Edge, error) bool) {
		_ = yield(rrwd.Edge{Source: "tent", Target: "stove", Weight: 2}, nil) &&
			yield(rrwd.Edge{Source: "stove", Target: "gas", Weight: 9}, nil)
	}
	_, err := c.Import(ctx, edges, rrwd.ImportOptions{})
	check(err)

	members, err := c.SameCluster(ctx, "gas", rrwd.DefaultLevel)
	check(err)
	fmt.Println(members[0].Key)
	// Output: stove
}

// Items that are often in the same basket become related.
func ExampleSession_AddBasket() {
	ctx := context.Background()
	c, done := openEmptyGraph(ctx)
	defer done()

	check(c.AddBasket(ctx, rrwd.Basket{ID: "order 1", Items: []string{"tent", "stove", "map"}}))
	check(c.AddBasket(ctx, rrwd.Basket{ID: "order 2", Items: []string{"tent", "stove"}}))
	_, err := c.Update(ctx)
	check(err)

	suggestions, err := c.Related(ctx, "tent", 5)
	check(err)
	for _, suggestion := range suggestions {
		fmt.Println(suggestion.Key)
	}
	// Output:
	// stove
	// map
}

// Once a table is followed, the application only writes to its own table.
func ExampleClient_Follow() {
	ctx := context.Background()
	c, done := openEmptyGraph(ctx)
	defer done()
	shop, err := rrwd.Connect(ctx, pgtest.DSN())
	check(err)
	defer shop.Close()

	table := c.Schema() + ".order_items"
	_, err = shop.Exec(ctx, "CREATE TABLE "+table+" (order_id int, product text, PRIMARY KEY (order_id, product))")
	check(err)
	_, err = c.Follow(ctx, rrwd.FollowedTable{Table: table, Basket: "order_id", Item: "product"}, rrwd.FollowOptions{})
	check(err)

	_, err = shop.Exec(ctx, "INSERT INTO "+table+" VALUES (1, 'tent'), (1, 'stove')")
	check(err)
	_, err = c.Update(ctx)
	check(err)

	suggestions, err := c.Related(ctx, "tent", 5)
	check(err)
	fmt.Println(suggestions[0].Key)
	// Output: stove
}

// A program copies the clusters once, and then reads from the feed only what has changed.
func ExampleSession_ChangesAfter() {
	ctx := context.Background()
	c, done := openEmptyGraph(ctx)
	defer done()
	check(c.AddEdge(ctx, "map", "compass", 1))
	_, err := c.Update(ctx)
	check(err)

	cursor, err := c.CopyClusters(ctx, func(rrwd.Membership) error { return nil }) // The program would store each row.
	check(err)

	check(c.AddEdge(ctx, "tent", "stove", 1))
	_, err = c.Update(ctx)
	check(err)

	for page, err := range c.ChangesAfter(ctx, cursor) {
		check(err)
		for _, change := range page.Changes {
			if change.New.IsMember() {
				fmt.Println(change.Member, "is in the cluster of", change.Vertex)
			}
		}
		// The program would store page.Cursor, to resume from there.
	}
	// Unordered output:
	// stove is in the cluster of tent
	// tent is in the cluster of stove
}

// Authors who write about the same thing form a crowd.
func ExampleSession_Crowds() {
	ctx := context.Background()
	c, done := openEmptyGraph(ctx)
	defer done()

	check(c.AddMessage(ctx, rrwd.Message{Author: "ann", Text: "The harbour bridge is closed"}))
	check(c.AddMessage(ctx, rrwd.Message{Author: "bob", Text: "Stuck at the harbour bridge"}))
	check(c.AddMessage(ctx, rrwd.Message{Author: "cy", Text: "Pancakes for lunch"}))
	_, err := c.Update(ctx)
	check(err)

	now, err := c.Crowds(ctx, rrwd.CrowdFilter{About: "bridge"})
	check(err)
	for _, member := range now.Crowds[0].Members {
		fmt.Println(member.Author)
	}
	// Output:
	// ann
	// bob
}
