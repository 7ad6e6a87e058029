package crowdstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/store"
)

// erasures gathers removals, so that a few statements serve all between two snapshots.
type erasures struct {
	authors                    []string
	messageAuthors, messageIDs []string
	terms                      []string
	since                      []time.Time // for each term
}

// EraseAuthor takes an author and some terms out of the snapshots so far.
func (h *History) EraseAuthor(author string, terms []crowd.Erasure) {
	h.erasures.authors = append(h.erasures.authors, author)
	h.erasures.addTerms(terms)
}

// EraseMessage takes a message and some terms out of the snapshots so far.
func (h *History) EraseMessage(author, id string, terms []crowd.Erasure) {
	e := &h.erasures
	e.messageAuthors, e.messageIDs = append(e.messageAuthors, author), append(e.messageIDs, id)
	e.addTerms(terms)
}

func (e *erasures) addTerms(erased []crowd.Erasure) {
	for _, some := range erased {
		for _, term := range some.Terms {
			e.terms, e.since = append(e.terms, term), append(e.since, some.Since)
		}
	}
}

func (e *erasures) pending() bool { return len(e.authors)+len(e.messageIDs) > 0 }

func (e *erasures) apply(ctx context.Context, tx *store.Tx) error {
	if !e.pending() {
		return nil
	}
	defer func() { *e = erasures{} }()
	if err := store.Exec(ctx, tx, queries.EraseMessages, e.messageAuthors, e.messageIDs); err != nil {
		return err
	}
	thinned, err := store.All(ctx, tx, pgx.RowTo[int64], queries.EraseAuthors, e.authors)
	if err != nil {
		return err
	}
	return store.Exec(ctx, tx, queries.EraseTerms, e.terms, e.since, thinned)
}
