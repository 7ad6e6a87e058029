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
	Time   string `json:"time,omitempty"` // optional
	Source string `json:"source,omitempty"`
	Target string `json:"target,omitempty"`
	Weight string `json:"weight,omitempty"` // optional; without it each edge weighs 1
	// Where is a condition in SQL that rows have to meet. It is code: never build it from input.
	Where string `json:"where,omitempty"`
}

// Validate reports a set of columns that is neither that of baskets nor that of edges.
func (f FollowedTable) Validate() error { return followstore.Definition(f).Validate() }

// Edges reports whether the table holds edges rather than baskets.
func (f FollowedTable) Edges() bool { return followstore.Definition(f).Edges() }

// FollowOptions configure [Client.Follow].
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
}

// Follow loads a table, and puts triggers on it so that each later update applies what was written
// to it. The graph then refuses other vertices, edges and baskets. Calling it again is harmless.
//
// The load blocks no writer and misses no row. If it is interrupted, the next update does it.
func (c *Client) Follow(ctx context.Context, table FollowedTable, options FollowOptions) (FollowReport, error) {
	if err := c.engine.StartFollowing(ctx, followstore.Definition(table), privateChange(options.Settings), options.Replace); err != nil {
		return FollowReport{}, err
	}
	started := time.Now()
	result, err := c.engine.Run(ctx, engine.Job{})
	if err != nil {
		return FollowReport{}, err
	}
	return FollowReport{importReport(result, started), result.Indexed}, nil
}

// FollowSQL returns the statements with which [Client.Follow] begins, for a migration of the
// caller's own. It changes nothing. Once they have run, the next update loads the table.
func (c *Client) FollowSQL(ctx context.Context, table FollowedTable, replace bool) (string, error) {
	return followstore.DDL(ctx, c.db, followstore.Definition(table), replace)
}

// Unfollow removes the triggers and all else that [Client.Follow] made, and reports whether there
// were any. The graph stays as the last update left it.
func (c *Client) Unfollow(ctx context.Context) (followed bool, err error) {
	return c.engine.StopFollowing(ctx)
}
