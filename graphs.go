package rrwd

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/rrwd/rrwd/store"
)

// Graphs lists the schemas of the database that hold an rrwd graph.
func (c *Client) Graphs(ctx context.Context) ([]string, error) { return store.Graphs(ctx, c.db) }

// Graph returns a client for another schema, which shares this one's options and connections.
func (c *Client) Graph(schema string) (*Client, error) {
	return newClient(c.db.Pool(), schema, c.engine)
}

// UpdateAll is [Client.Update] for every graph that the role owns. Those of other roles are left alone,
// since an update runs a schema's functions with the caller's rights.
//
// Up to three graphs are updated at once, and divide [Options.Memory]. One that fails, or waits for
// another updater, does not hold up the rest. done gets the outcome of each, one call at a time. The
// error is only that of listing the graphs.
func (c *Client) UpdateAll(ctx context.Context, done func(schema string, report Report, err error)) error {
	schemas, err := store.OwnGraphs(ctx, c.db)
	if err != nil {
		return err
	}
	var reporting sync.Mutex
	var running sync.WaitGroup
	graphs := newFleet(c, len(schemas))
	for _, schema := range schemas {
		running.Go(func() {
			var report Report
			member, err := graphs.client(schema)
			if err == nil {
				report, err = c.whenFree(ctx, member.Update)
			}
			reporting.Lock()
			defer reporting.Unlock()
			done(schema, report, err)
		})
	}
	running.Wait()
	return nil
}

// graphsAtOnce leaves one of a pool's usual four connections for looking at queues.
const graphsAtOnce = 3

// A fleet makes clients for graphs that share one pool and one memory budget.
type fleet struct {
	first *Client
	turns chan struct{} // holds a token for each running update
}

func newFleet(first *Client, graphs int) fleet {
	return fleet{first, make(chan struct{}, max(1, min(graphs, graphsAtOnce, first.Connections()-1)))}
}

// client returns a client whose updates take turns with the fleet's others. They never wait for a graph's
// lock, since that would keep a turn and a connection.
func (f fleet) client(schema string) (*Client, error) {
	c, err := f.first.Graph(schema)
	if err != nil {
		return nil, err
	}
	c.turns, c.engine.Wait = f.turns, store.NoWait
	c.engine.Resources.Memory = max(MinMemory, c.engine.Resources.Memory/int64(cap(f.turns)))
	c.engine.Resources.Progress = nil
	c.db.ShareWith(f.first.db, cap(f.turns) > 1)
	if warn := c.engine.Warn; warn != nil {
		c.engine.Warn = func(message string) { warn("graph " + schema + ": " + message) }
	}
	return c, nil
}

// whenFree runs an update that waits for no lock, and tries again while the graph is busy, unless
// [Options.NoWait] is set.
func (c *Client) whenFree(ctx context.Context, update func(context.Context) (Report, error)) (Report, error) {
	const retry = 250 * time.Millisecond
	for {
		report, err := update(ctx)
		if !errors.Is(err, ErrBusy) || c.engine.Wait == store.NoWait {
			return report, err
		}
		select {
		case <-time.After(retry):
		case <-ctx.Done():
			return Report{}, ctx.Err()
		}
	}
}

// runOthers keeps an [Updater] running for each graph of the role but the first, until ctx ends.
func (f fleet) runOthers(ctx context.Context, options RunOptions) {
	var running sync.WaitGroup
	defer running.Wait()
	stops := map[string]context.CancelFunc{f.first.Schema(): func() {}}
	for ticks := time.Tick(10 * options.Interval); ; {
		// If this fails, so does the first graph's look at its queue, which is reported.
		if schemas, err := store.OwnGraphs(ctx, f.first.db); err == nil {
			for schema, stop := range stops {
				if schema != f.first.Schema() && !slices.Contains(schemas, schema) {
					stop()
					delete(stops, schema)
				}
			}
			for _, schema := range schemas {
				if stops[schema] == nil {
					ctx, stop := context.WithCancel(ctx)
					stops[schema] = stop
					running.Go(func() { f.run(ctx, schema, options) })
				}
			}
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

func (f fleet) run(ctx context.Context, schema string, options RunOptions) {
	updated := func(report Report, err error) { options.Others(schema, report, err) }
	c, err := f.client(schema)
	if err == nil {
		err = c.Run(ctx, RunOptions{Interval: options.Interval, Heartbeat: options.Heartbeat, Updated: updated})
	}
	if err != nil {
		updated(Report{}, err)
	}
}

// takeTurn waits until a client of a fleet may work. Any other client always may.
func (c *Client) takeTurn(ctx context.Context) (end func(), _ error) {
	if c.turns == nil {
		return func() {}, nil
	}
	select {
	case c.turns <- struct{}{}:
		return func() { <-c.turns }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
