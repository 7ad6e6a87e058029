package rrwd

import (
	"context"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/store/followstore"
)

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
