package rrwd

import (
	"context"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/store/followstore"
)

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
