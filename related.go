package rrwd

import (
	"context"
	"fmt"

	"github.com/rrwd/rrwd/store"
)

// A Suggestion is a vertex that is related to others.
type Suggestion = store.Suggestion

// Related returns up to n vertices that are related to one, best first. The ranking blends the
// weights of its edges with the walks through it. A key that is no vertex gives [ErrUnknownVertex].
func (s *Session) Related(ctx context.Context, key string, n int) ([]Suggestion, error) {
	if err := validateQuestion(n, key); err != nil {
		return nil, err
	}
	return s.store.Related(ctx, key, n)
}

// RelatedToAll is [Session.Related] for a whole cart: it adds up the scores, and never returns one
// of the keys.
func (s *Session) RelatedToAll(ctx context.Context, keys []string, n int) ([]Suggestion, error) {
	if err := validateQuestion(n, keys...); err != nil {
		return nil, err
	}
	return s.store.RelatedToAll(ctx, keys, n)
}

// validateQuestion checks a request for up to n answers about some vertices.
func validateQuestion(n int, keys ...string) error {
	if n < 0 {
		return fmt.Errorf("%w: n must be at least 0, not %d", ErrInvalid, n)
	}
	for _, key := range keys {
		if err := validateKey("vertex", key); err != nil {
			return err
		}
	}
	return nil
}
