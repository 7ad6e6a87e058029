package rrwd

import (
	"context"

	"github.com/rrwd/rrwd/store"
)

type (
	// A StepCount says how often some walks go from one vertex straight to another.
	StepCount = store.StepCount
	// A LoggedUpdate is a row of the updates view.
	LoggedUpdate = store.LoggedUpdate
)

// SearchVertices returns up to n keys that hold a text, in any case: the text itself first, then
// those that begin with it, and shorter before longer. It reads every key.
func (s *Session) SearchVertices(ctx context.Context, text string, n int) ([]string, error) {
	if err := validateQuestion(n, text); err != nil {
		return nil, err
	}
	return s.store.SearchVertices(ctx, text, n)
}

// StepsAmong counts the steps between some vertices in the walks that start at them, commonest
// first. These are the edges worth drawing in a cluster, and they cost no more to read for a hub.
func (s *Session) StepsAmong(ctx context.Context, keys []string) ([]StepCount, error) {
	if err := validateQuestion(0, keys...); err != nil {
		return nil, err
	}
	return s.store.StepsAmong(ctx, keys)
}

// RecentUpdates returns the last n updates that changed something, newest first.
func (s *Session) RecentUpdates(ctx context.Context, n int) ([]LoggedUpdate, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	return s.store.RecentUpdates(ctx, n)
}
