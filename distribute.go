package rrwd

import "context"

// Distribute spreads the graph's bulk tables by vertex over the workers of a Citus cluster, in
// citus.shard_count shards. The schema may be new or filled; call it as its owner, after
// [Client.CreateDatabaseTables]. It is one transaction, and a second call changes nothing.
//
// Everything works as before, with two exceptions. Readers get no snapshot across shards, so one
// may see half an update. And [Client.Verify] and [Client.Components] take turns with updates.
func (c *Client) Distribute(ctx context.Context) error { return c.store.Distribute(ctx, c.wait) }
