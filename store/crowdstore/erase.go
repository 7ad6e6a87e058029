package crowdstore

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/store"
)

// erasures gathers removals, so that a few statements serve all between two snapshots.
type erasures struct {
	authors                    []string
	messageAuthors, messageIDs []string
	terms                      []crowd.Erasure
}

// EraseAuthor takes an author and some terms out of the snapshots so far.
func (h *History) EraseAuthor(author string, terms []crowd.Erasure) {
	h.erasures.authors = append(h.erasures.authors, author)
	h.erasures.terms = append(h.erasures.terms, terms...)
}

// EraseMessage takes a message and some terms out of the snapshots so far.
func (h *History) EraseMessage(author, id string, terms []crowd.Erasure) {
	e := &h.erasures
	e.messageAuthors, e.messageIDs = append(e.messageAuthors, author), append(e.messageIDs, id)
	e.terms = append(e.terms, terms...)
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
	terms, since := crowd.Columns(e.terms)
	return store.Exec(ctx, tx, queries.EraseTerms, terms, since, thinned)
}
