package rrwd

import (
	"context"

	"github.com/rrwd/rrwd/store"
)

// OpenPair is [Open] for a process that both updates and answers requests. Each client has
// connections of its own, so that neither can starve the other, and together they keep within the
// connection limit of the role and the database. Under a limit of one they share it. Close both
// when neither is needed any more.
func OpenPair(ctx context.Context, dsn string, options Options) (updates, requests *Client, err error) {
	smaller, larger, err := store.ConnectPair(ctx, dsn)
	if err != nil {
		return nil, nil, err
	}
	if updates, err = New(smaller, options); err == nil {
		requests, err = New(larger, options)
	}
	if err != nil {
		smaller.Close()
		larger.Close()
		return nil, nil, err
	}
	if updates.Connections() == 1 {
		updates.store.WatchThrough(requests.store)
	}
	updates.close, requests.close = smaller.Close, larger.Close
	return updates, requests, nil
}

// Connections returns the most connections that the client uses at once.
func (c *Client) Connections() int { return c.store.Connections() }
