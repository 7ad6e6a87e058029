package crowdstore

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// A Basket is the hashtags of a message. Its row lets a removal find it long after the message has gone.
type Basket struct {
	Author, MessageID string
	At                time.Time
	ID                string
	Tags              []string
}

// NoteBaskets stores which messages some baskets came from.
func NoteBaskets(ctx context.Context, r store.Runner, baskets []Basket) error {
	return store.Copy(ctx, r, "message_baskets", "author id at basket tags", seq.Of(baskets), func(b Basket) []any {
		return []any{b.Author, b.MessageID, b.At, b.ID, b.Tags}
	})
}

// TakeBaskets returns the ids of the baskets that a removal takes back, and for that of an author their tags.
func TakeBaskets(ctx context.Context, tx *store.Tx, removal InboxItem) (ids, tags []string, _ error) {
	query, args := queries.TakeAuthorBaskets, []any{removal.Author}
	if removal.Op == RemoveMessage {
		query, args = queries.TakeMessageBasket, append(args, removal.ID)
	}
	var basket Basket
	err := store.ForEach(ctx, tx, query, args, []any{&basket.ID, &basket.Tags}, func() error {
		ids, tags = append(ids, basket.ID), append(tags, basket.Tags...)
		return nil
	})
	return ids, tags, err
}

// PruneBaskets forgets where the baskets before a time came from, and those of removed messages. It spares any with
// a tag that only the feed still has, which the removal of the author must find.
func PruneBaskets(ctx context.Context, tx *store.Tx, before time.Time) error {
	return store.Exec(ctx, tx, queries.PruneMessageBaskets, before)
}

// EraseUnusedTags deletes the keys of those tags that are vertices no longer, which the feed would
// otherwise keep, and returns them. If there are any, the feed's earlier cursors are no longer valid.
func EraseUnusedTags(ctx context.Context, tx *store.Tx, tags []string, updateID int64) ([]string, error) {
	erased, err := store.All(ctx, tx, pgx.RowTo[string], queries.EraseUnusedKeys, tags)
	if err != nil || len(erased) == 0 {
		return nil, err
	}
	return erased, store.Exec(ctx, tx, queries.CutFeed, updateID)
}
