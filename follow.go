package rrwd

import (
	"context"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/store/followstore"
)

// A FollowedTable says where baskets or edges are, in a table of the graph's own database. It
// names either Basket and Item, or Source and Target.
type FollowedTable struct {
	// Table is written as in SQL, such as shop.order_items or "OrderItems".
	Table  string `json:"table"`
	Basket string `json:"basket,omitempty"`
	Item   string `json:"item,omitempty"`
	// Time is optional. Like Weight, it may name a column of a table that foreign keys lead to, as in orders.placed_at.
	Time   string `json:"time,omitempty"`
	Source string `json:"source,omitempty"`
	Target string `json:"target,omitempty"`
	// Weight is optional, and 1 by default. A basket has the greatest weight of its rows.
	Weight string `json:"weight,omitempty"`
	// Weights, such as "view=1,purchase=5", gives a weight to each value of the column Weight, if that holds no numbers.
	Weights string `json:"weights,omitempty"`
	// Where is a condition in SQL that rows have to meet, such as customers.kind <> 'wholesale'.
	// It is code: never build it from input.
	Where string `json:"where,omitempty"`
}

// Validate reports a set of columns that is neither that of baskets nor that of edges.
func (f FollowedTable) Validate() error { return followstore.Definition(f).Validate() }

// Edges reports whether the table holds edges rather than baskets.
func (f FollowedTable) Edges() bool { return followstore.Definition(f).Edges() }

// FollowOptions configure [Client.Follow] and [Client.FollowMessages].
type FollowOptions struct {
	// Replace drops whatever the graph holds or follows, and loads the table anew.
	Replace bool
	// Settings, if set, changes the settings first. With Replace it may change Directed, which
	// takes effect together with the load, whichever update does that.
	Settings func(*Settings) error
}

// A FollowReport says what [Client.Follow] loaded.
type FollowReport struct {
	ImportReport
	// Indexed is false if the basket column has no index, so that updates have to scan the table.
	Indexed bool `json:"indexed"`
	// IndexAdvice holds statements for the indexes that foreign keys lack. Without them, an update scans
	// a table whenever a row that it references has changed.
	IndexAdvice string `json:"index_advice,omitempty"`
}

// Follow loads a table, and puts triggers on it so that each later update applies what was written
// to it. The graph then refuses other vertices, edges and baskets. Calling it again is harmless.
//
// The load blocks no writer and misses no row. If it is interrupted, the next update does it.
func (c *Client) Follow(ctx context.Context, table FollowedTable, options FollowOptions) (FollowReport, error) {
	script, err := followstore.DDL(ctx, c.db, followstore.Definition(table), options.Replace)
	if err != nil {
		return FollowReport{}, err
	}
	if err := c.engine.StartFollowing(ctx, followstore.Definition(table), script.SQL, privateChange(options.Settings), options.Replace); err != nil {
		return FollowReport{}, err
	}
	started := time.Now()
	result, err := c.engine.Run(ctx, engine.Job{})
	if err != nil {
		return FollowReport{}, err
	}
	return FollowReport{importReport(result, started), result.Indexed, script.IndexAdvice}, nil
}

// FollowSQL returns the statements with which [Client.Follow] begins, for a migration of the
// caller's own. It changes nothing. Once they have run, the next update loads the table.
func (c *Client) FollowSQL(ctx context.Context, table FollowedTable, replace bool) (string, error) {
	script, err := followstore.DDL(ctx, c.db, followstore.Definition(table), replace)
	return script.SQL, err
}

// Unfollow removes the triggers and all else that [Client.Follow], [Client.FollowLabels] and [Client.FollowMessages]
// made, and reports whether there were any. The graph stays as the last update left it.
func (c *Client) Unfollow(ctx context.Context) (followed bool, err error) {
	return c.engine.StopFollowing(ctx, followstore.AllTables)
}

// UnfollowSQL returns the statements of [Client.Unfollow], for a migration of the caller's own.
func (c *Client) UnfollowSQL() string { return followstore.StopDDL(c.db, followstore.AllTables) }
