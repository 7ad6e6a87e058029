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
	streamWriters    = 6 // one could not keep the pace where commits are slow
)

// measureDelays commits a steady stream of changes, each by itself, and times how long each takes to show.
// An update logs how many it took in the transaction that writes their clusters.
func (s *subject) measureDelays() error {
	changes := slices.Collect(s.changes.Changes(min(changesPerSecond*streamSeconds, s.Items)))
	committed, shown := make([]time.Time, len(changes)), make([]time.Time, 0, len(changes))
	group, ctx := errgroup.WithContext(s.ctx)
	started := time.Now()
	for writer := range streamWriters {
		group.Go(func() error {
			for i := writer; i < len(changes); i += streamWriters {
				time.Sleep(time.Until(started.Add(time.Duration(i) * time.Second / changesPerSecond)))
				if err := s.client.IncrementEdge(ctx, changes[i].Source, changes[i].Target, changes[i].Weight); err != nil {
					return err
				}
				committed[i] = time.Now()
			}
			return nil
		})
	}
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
	slices.SortFunc(committed, time.Time.Compare) // the order in which updates take them
	var waits samples
	for i := range committed {
		waits = append(waits, shown[i].Sub(committed[i]).Seconds())
	}
	rate := float64(len(committed)) / committed[len(committed)-1].Sub(started).Seconds()
	s.record(fmt.Sprintf("%d changes, committed one by one", len(committed)), Row{Value: rate, Unit: "/s"}, 0, "")
	s.record("from a commit to its clusters, median", Row{Value: waits.quantile(0.5), Unit: "s"}, 0, "")
	s.record("the same, 99th percentile", Row{Value: waits.quantile(0.99), Unit: "s"}, 0, "")
	return nil
}

// applied counts the changes since the import.
func (s *subject) applied(ctx context.Context) (changes int, err error) {
	err = s.pool.QueryRow(ctx, "SELECT coalesce(sum(changes), 0)::integer FROM "+s.schema+".updates WHERE NOT rebuild").Scan(&changes)
	return changes, err
}
