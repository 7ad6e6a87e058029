package alertstore

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/alert"
	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// ReplacePosts deletes the hashtags of some messages, as [Erase] names them, and then stores others, in the background.
func ReplacePosts(tx *store.Tx, gone iter.Seq[alert.Example], posts []alert.Post) error {
	if authors, ids := columnsOf(gone); len(ids) > 0 {
		if err := tx.WriteQuery(0, queries.EraseAlertPosts, authors, ids); err != nil {
			return err
		}
	}
	if len(posts) == 0 {
		return nil
	}
	const postBytes = 200
	return tx.Write(len(posts)*postBytes, func(ctx context.Context, r store.Runner) error {
		return store.Copy(ctx, r, "alert_posts", "at author message_id tags", seq.Of(posts), func(p alert.Post) []any {
			return []any{p.At, p.Author, p.MessageID, p.Tags}
		})
	})
}

// PrunePosts drops the posts up to a time.
func PrunePosts(tx *store.Tx, until time.Time) error {
	return tx.WriteQuery(0, queries.PruneAlertPosts, until)
}

// Posts reads up to limit of the newest posts after a time, and returns them oldest first.
func Posts(ctx context.Context, tx *store.Tx, after time.Time, limit int64) ([]alert.Post, error) {
	posts, err := store.All(ctx, tx, func(row pgx.CollectableRow) (p alert.Post, err error) {
		err = row.Scan(&p.At, &p.Author, &p.MessageID, &p.Tags)
		return p, err
	}, queries.NewestAlertPosts, after, limit)
	slices.Reverse(posts)
	return posts, err
}

// Baskets is [Posts] for the baskets of the graph. It passes over those that are too long for a post's tags.
func Baskets(ctx context.Context, tx *store.Tx, after time.Time, limit int64) ([]alert.Post, error) {
	const maxTags = 30
	var (
		hash  int64
		data  []byte
		posts []alert.Post
		items [][]rrw.ID
	)
	distinct := map[rrw.ID]bool{}
	err := store.ForEach(ctx, tx, queries.NewestAlertBaskets, []any{after.UnixMicro(), limit}, []any{&hash, &data}, func() error {
		if basket, ok := codec.UnpackBasket(nil, data); ok && len(basket.Items) <= maxTags {
			posts, items = append(posts, alert.Post{At: time.UnixMicro(basket.At), Example: alert.Example{Author: hash}}), append(items, basket.Items)
			for _, item := range basket.Items {
				distinct[item] = true
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	keys, err := graphstore.Feed{Tx: tx}.LoggedKeys(ctx, slices.Collect(maps.Keys(distinct)))
	for i := range posts {
		for _, item := range items[i] {
			posts[i].Tags = append(posts[i].Tags, keys[item].Key)
		}
	}
	slices.Reverse(posts)
	return posts, err
}
