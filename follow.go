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

// FollowedLabels says where labels are, in a table of the graph's own database.
type FollowedLabels struct {
	// Table is written as in SQL, such as shop.products.
	Table string `json:"table"`
	Key   string `json:"key"` // needs a unique index
	Label string `json:"label"`
}

// Validate reports a missing column.
func (f FollowedLabels) Validate() error { return followstore.LabelDefinition(f).Validate() }

// FollowLabels loads labels from a table, and returns their number. Each later update applies what was
// written to the table, and the graph refuses other labels. Unless replace is set, it fails with
// [ErrNotEmpty] if the graph has other labels. It leaves a table that [Client.Follow] follows as it is.
func (c *Client) FollowLabels(ctx context.Context, table FollowedLabels, replace bool) (labels int64, err error) {
	if err := c.engine.StartFollowingLabels(ctx, followstore.LabelDefinition(table), replace); err != nil {
		return 0, err
	}
	if _, err := c.engine.Run(ctx, engine.Job{}); err != nil {
		return 0, err
	}
	return followstore.CountLabels(ctx, c.db)
}

// FollowLabelsSQL returns the statements with which [Client.FollowLabels] begins, for a migration of the
// caller's own. It changes nothing. Once they have run, the next update loads the labels.
func (c *Client) FollowLabelsSQL(ctx context.Context, table FollowedLabels, replace bool) (string, error) {
	return followstore.LabelDDL(ctx, c.db, followstore.LabelDefinition(table), replace)
}

// UnfollowLabels removes what [Client.FollowLabels] made, and reports whether there was any. The labels stay.
func (c *Client) UnfollowLabels(ctx context.Context) (followed bool, err error) {
	return c.engine.StopFollowing(ctx, followstore.OnlyLabels)
}

// UnfollowLabelsSQL returns the statements of [Client.UnfollowLabels], for a migration of the caller's own.
func (c *Client) UnfollowLabelsSQL() string { return followstore.StopDDL(c.db, followstore.OnlyLabels) }

// FollowedMessages says where messages are, in a table of the graph's own database. Author, Text, Time and
// Where may name columns of the tables that foreign keys lead to, as in users.handle.
type FollowedMessages struct {
	// Table is written as in SQL, such as forum.posts.
	Table  string `json:"table"`
	ID     string `json:"id"` // needs a unique index
	Author string `json:"author"`
	Text   string `json:"text"`
	Time   string `json:"time"`
	// Where is an optional condition in SQL that rows have to meet. It is code: never build it from input.
	Where string `json:"where,omitempty"`
}

// Validate reports a missing column.
func (f FollowedMessages) Validate() error { return followstore.MessageDefinition(f).Validate() }

// A FollowMessagesReport says what [Client.FollowMessages] loaded.
type FollowMessagesReport struct {
	Report
	Messages     int64    `json:"messages"` // rows of the table that are messages now
	UnusableRows int64    `json:"unusable_rows"`
	Settings     Settings `json:"settings"`
	IndexAdvice  string   `json:"index_advice,omitempty"` // as in [FollowReport]
}

// FollowMessages loads a table of messages, oldest first. Each later update applies its inserts, edits and
// deletes, and the graph refuses other messages. Calling it again is harmless.
//
// If the graph has other messages, it fails with [ErrNotEmpty]. [FollowOptions.Replace] drops those, as it
// does in [Client.ImportMessages].
func (c *Client) FollowMessages(ctx context.Context, table FollowedMessages, options FollowOptions) (r FollowMessagesReport, err error) {
	definition := followstore.MessageDefinition(table)
	script, err := followstore.MessageDDL(ctx, c.db, definition, options.Replace)
	if err != nil {
		return r, err
	}
	if err := c.engine.StartFollowingMessages(ctx, definition, script.SQL, privateChange(options.Settings), options.Replace); err != nil {
		return r, err
	}
	started := time.Now()
	result, err := c.engine.Run(ctx, engine.Job{})
	if err != nil {
		return r, err
	}
	r = FollowMessagesReport{Report: report(result, started), Settings: publicSettings(result.State.Settings), IndexAdvice: script.IndexAdvice}
	r.Messages, r.UnusableRows, err = followstore.CountMessages(ctx, c.db)
	return r, err
}

// FollowMessagesSQL returns the statements with which [Client.FollowMessages] begins, for a migration of the
// caller's own. It changes nothing. Once they have run, the next update loads the messages.
func (c *Client) FollowMessagesSQL(ctx context.Context, table FollowedMessages, replace bool) (string, error) {
	script, err := followstore.MessageDDL(ctx, c.db, followstore.MessageDefinition(table), replace)
	return script.SQL, err
}

// UnfollowMessages removes what [Client.FollowMessages] made, and reports whether there was any. The crowds stay.
func (c *Client) UnfollowMessages(ctx context.Context) (followed bool, err error) {
	return c.engine.StopFollowing(ctx, followstore.OnlyMessages)
}

// UnfollowMessagesSQL returns the statements of [Client.UnfollowMessages], for a migration of the caller's own.
func (c *Client) UnfollowMessagesSQL() string {
	return followstore.StopDDL(c.db, followstore.OnlyMessages)
}
