package crowds

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// hashtags is what an update keeps while it turns messages into baskets.
type hashtags struct {
	// hasGraph is false for a graph that is made from edges, since the queue would refuse baskets and
	// every update would fail. makesBaskets also needs the setting.
	hasGraph, makesBaskets bool
	muted                  map[string]bool // nil until it is needed

	changes []store.Change // that are not queued yet
	added   []crowdstore.Basket
	erased  []string // the tags of removed authors
}

// feedGraph queues what a change does to the baskets of hashtags.
func (u *Update) feedGraph(ctx context.Context, m *parsedMessage) error {
	h := &u.hashtags
	if m.Op == crowdstore.AddMessage && !h.makesBaskets {
		return nil
	}
	if h.muted == nil {
		authors, err := crowdstore.Muted(ctx, u.tx)
		if err != nil {
			return err
		}
		h.muted = make(map[string]bool, len(authors))
		for _, author := range authors {
			h.muted[author] = true
		}
	}
	switch m.Op {
	case crowdstore.AddMessage:
		return u.addBasket(m)
	case crowdstore.RemoveMessage:
		return u.removeBaskets(ctx, m.InboxItem)
	case crowdstore.RemoveAuthor:
		delete(h.muted, m.Author)
		return u.removeBaskets(ctx, m.InboxItem)
	default:
		h.muted[m.Author] = m.Op == crowdstore.MuteAuthor
		return nil
	}
}

// addBasket makes a basket of a message's hashtags. The basket's id is a hash, so that it does not reveal
// the author and is the same if the message is sent again.
func (u *Update) addBasket(m *parsedMessage) error {
	h, tags, at := &u.hashtags, crowd.Hashtags(m.terms), u.timeOf(m)
	if len(tags) == 0 || h.muted[m.Author] {
		return nil
	}
	for i, tag := range tags {
		tags[i] = strings.Clone(tag)
	}
	if err := u.watcher.SawHashtags(m.Author, m.ID, at, tags); err != nil {
		return err
	}
	identity := []string{m.Author, m.ID}
	if m.ID == "" {
		identity = append(append(identity, fmt.Sprint(m.At.UnixMicro())), tags...)
	}
	hash := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	id := fmt.Sprintf("message %x", hash[:12])
	h.changes = append(h.changes, store.Change{Op: graphstore.AddBasket, Source: id, Items: tags, At: at, Weight: 1, Body: graphstore.FromHashtags})
	h.added = append(h.added, crowdstore.Basket{Author: strings.Clone(m.Author), MessageID: strings.Clone(m.ID), At: at, ID: id, Tags: tags})
	const batch = 5000
	if len(h.changes) < batch {
		return nil
	}
	return u.sendBaskets()
}

func (u *Update) removeBaskets(ctx context.Context, removal crowdstore.InboxItem) error {
	h := &u.hashtags
	u.watcher.SawHashtagsGo(removal.Author, removal.ID)
	if len(h.added) > 0 {
		if err := u.sendBaskets(); err != nil {
			return err
		}
	}
	ids, tags, err := crowdstore.TakeBaskets(ctx, u.tx, removal)
	if err != nil || !h.hasGraph {
		return err
	}
	for _, id := range ids {
		h.changes = append(h.changes, store.Change{Op: graphstore.RemoveBasket, Source: id})
	}
	h.erased = append(h.erased, tags...)
	return nil
}

func (u *Update) sendBaskets() error {
	changes, added := u.hashtags.changes, u.hashtags.added
	u.hashtags.changes, u.hashtags.added = nil, nil
	if len(changes) == 0 {
		return nil
	}
	const basketBytes = 300
	return u.tx.Write(len(changes)*basketBytes, func(ctx context.Context, r store.Runner) error {
		if err := crowdstore.NoteBaskets(ctx, r, added); err != nil {
			return err
		}
		return store.QueueOf(r).AddAll(ctx, seq.Of(changes))
	})
}

// tidyBaskets follows the graph's update.
func (u *Update) tidyBaskets(ctx context.Context) error {
	if tags := u.hashtags.erased; len(tags) > 0 {
		erased, err := crowdstore.EraseUnusedTags(ctx, u.tx, tags, u.updateID)
		if err != nil {
			return err
		}
		for _, tag := range erased {
			u.watcher.SawUnusedTerms([]crowd.Erasure{{Term: tag}})
		}
	}
	if u.Snapshots == 0 {
		return nil
	}
	var expiredBefore time.Time
	if s := u.settings; s.MaxAge > 0 { // the feed shows the tags of an expired basket a while longer
		expiredBefore = s.KeepChanges.Before(s.MaxAge.Before(u.clock.Now()))
	}
	return crowdstore.PruneBaskets(ctx, u.tx, expiredBefore)
}
