package bench

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	changesPerSecond = 500
	streamSeconds    = 30
)

// delays commits a steady stream of changes, each by itself, and times how long each takes to show.
// An update logs how many it took in the transaction that writes their clusters.
func (s *subject) delays() error {
	changes := slices.Collect(s.changes.Changes(min(changesPerSecond*streamSeconds, s.Items)))
	sent, shown := make([]time.Time, len(changes)), make([]time.Time, 0, len(changes))
	group, ctx := errgroup.WithContext(s.ctx)
	started := time.Now()
	group.Go(func() error {
		for i, edge := range changes {
			time.Sleep(time.Until(started.Add(time.Duration(i) * time.Second / changesPerSecond)))
			sent[i] = time.Now()
			if err := s.client.IncrementEdge(ctx, edge.Source, edge.Target, edge.Weight); err != nil {
				return err
			}
		}
		return nil
	})
	group.Go(func() error {
		for len(shown) < len(changes) {
			applied, err := s.applied(ctx)
			if err != nil {
				return err
			}
			for now := time.Now(); len(shown) < applied; {
				shown = append(shown, now)
			}
			time.Sleep(5 * time.Millisecond)
		}
		return nil
	})
	if err := group.Wait(); err != nil {
		return err
	}
	var waits samples
	for i := range sent {
		waits = append(waits, shown[i].Sub(sent[i]).Seconds())
	}
	rate := float64(len(sent)) / sent[len(sent)-1].Sub(started).Seconds()
	s.record(fmt.Sprintf("%d changes, committed one by one", len(sent)), Row{Value: rate, Unit: "/s"}, 0, "")
	s.record("from sending a change to its clusters, median", Row{Value: waits.quantile(0.5), Unit: "s"}, 0, "")
	s.record("the same, 99th percentile", Row{Value: waits.quantile(0.99), Unit: "s"}, 0, "")
	return nil
}

// applied counts the changes since the import.
func (s *subject) applied(ctx context.Context) (changes int, err error) {
	err = s.pool.QueryRow(ctx, "SELECT coalesce(sum(changes), 0)::integer FROM "+s.schema+".updates WHERE NOT rebuild").Scan(&changes)
	return changes, err
}
