// Package alerts is the part of an update that applies the rules of package alert, and writes the feed.
package alerts

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rrwd/rrwd/alert"
	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/alertstore"
)

const (
	// keepFor is how long an alert stays in the feed, by the server's clock.
	keepFor = 30 * 24 * time.Hour
	// An update that covers a long time, such as an import, reports only its last newsFor, and at most
	// maxAlerts of that.
	newsFor, maxAlerts = 7 * 24 * time.Hour, 100
)

// An Update is told what the other stages find, between [Start] and [Update.Finish].
type Update struct {
	tx      *store.Tx
	minSize int // 0 turns alerts off
	state   alertstore.State
	changed bool // the state needs saving

	alerts  []alert.Alert
	named   []alert.Story
	posts   []alert.Post           // that are not stored yet
	goneAt  map[alert.Example]int  // how many of those came before a removal
	removed map[alert.Example]bool // without an id, all of the author
	unused  []crowd.Erasure
}

// Start drops old alerts, and reads what the rules remember.
func Start(ctx context.Context, tx *store.Tx, state store.State) (*Update, error) {
	stored, err := alertstore.Start(ctx, tx, state.WallTime.Add(-keepFor))
	return &Update{tx: tx, minSize: state.Settings.AlertSize, state: stored, goneAt: map[alert.Example]int{}, removed: map[alert.Example]bool{}}, err
}

// WatchCrowds reads what only the rules for crowds need. It comes before any message or crowd.
func (u *Update) WatchCrowds(ctx context.Context) (err error) {
	if u.minSize > 0 {
		u.state.Memory.Covered, err = alertstore.Covered(ctx, u.tx)
	}
	return err
}

// SawMessage notes that an author's message has counted.
func (u *Update) SawMessage(author string) { u.state.Memory.Posted(alert.AuthorOf(author)) }

// SawCrowds looks at a snapshot or a preview.
func (u *Update) SawCrowds(s crowd.Snapshot) {
	if u.minSize > 0 {
		alerts, named := u.state.Memory.Crowds(s, u.minSize)
		u.alerts, u.named, u.changed = append(u.alerts, alerts...), append(u.named, named...), true
	}
}

// SawHashtags notes the hashtags of a message.
func (u *Update) SawHashtags(author, id string, at time.Time, tags []string) error {
	if u.minSize == 0 {
		return nil
	}
	u.posts = append(u.posts, alert.Post{At: at, Example: alert.Example{Author: alert.AuthorOf(author), MessageID: strings.Clone(id)}, Tags: tags})
	const batch = 5000
	if len(u.posts) < batch {
		return nil
	}
	return u.storePosts()
}

func (u *Update) storePosts() error {
	kept := u.posts[:0]
	for i, post := range u.posts {
		if i >= max(u.goneAt[post.Example], u.goneAt[alert.Example{Author: post.Author}]) {
			kept = append(kept, post)
		}
	}
	gone := maps.Keys(u.goneAt)
	u.posts, u.goneAt = nil, map[alert.Example]int{}
	return alertstore.ReplacePosts(u.tx, gone, kept)
}

// SawHashtagsGo drops the posts so far of a message or, if the id is "", an author. Later ones count, as those of an edit must.
func (u *Update) SawHashtagsGo(author, id string) {
	u.goneAt[alert.Example{Author: alert.AuthorOf(author), MessageID: strings.Clone(id)}] = len(u.posts)
}

// SawRemoval notes a message of which nothing may stay or, if the id is "", an author.
func (u *Update) SawRemoval(author, id string) {
	removed := alert.Example{Author: alert.AuthorOf(author), MessageID: strings.Clone(id)}
	u.removed[removed] = true
	if id == "" {
		delete(u.state.Memory.Covered, removed.Author)
	}
}

// SawUnusedTerms notes terms that only removed messages had.
func (u *Update) SawUnusedTerms(erasures []crowd.Erasure) { u.unused = append(u.unused, erasures...) }

// Finish looks at the tags if it is time to, and writes the alerts. It takes the state after the graph's
// stage, the number of baskets which that has changed, and whether it has replaced the graph.
func (u *Update) Finish(ctx context.Context, state store.State, changedBaskets int64, replaced bool) error {
	if err := u.storePosts(); err != nil {
		return err
	}
	if replaced {
		u.state.Memory.Tags, u.state.TagsSeen = nil, time.Time{}
		if err := alertstore.ClearTags(ctx, u.tx); err != nil {
			return err
		}
	}
	if len(u.removed) > 0 {
		if err := alertstore.Erase(ctx, u.tx, maps.Keys(u.removed)); err != nil {
			return err
		}
	}
	if err := u.watchTags(ctx, state, changedBaskets); err != nil {
		return err
	}
	now := state.Clock().Now()
	if state.HasHashtags {
		if err := alertstore.PrunePosts(u.tx, now.Add(-alert.Reach)); err != nil {
			return err
		}
	}
	if !u.changed && len(u.removed) == 0 {
		return nil
	}
	if err := alertstore.Add(ctx, u.tx, u.news(now), u.named); err != nil {
		return err
	}
	if len(u.removed) > 0 {
		terms, since := crowd.Columns(u.unused)
		erased, err := alertstore.EraseTerms(ctx, u.tx, terms, since)
		if err != nil {
			return err
		}
		u.state.Memory.Forget(append(terms, erased...))
	}
	return alertstore.Save(u.tx, u.state)
}

// news returns the alerts to store, oldest first, without the messages that this update removes.
func (u *Update) news(now time.Time) []alert.Alert {
	alerts := slices.DeleteFunc(u.alerts, func(a alert.Alert) bool { return now.Sub(a.At) > newsFor })
	if len(alerts) > maxAlerts {
		slices.SortStableFunc(alerts, func(a, b alert.Alert) int { return b.Size - a.Size })
		alerts = alerts[:maxAlerts]
	}
	slices.SortStableFunc(alerts, func(a, b alert.Alert) int { return a.At.Compare(b.At) })
	for i, a := range alerts {
		alerts[i].Examples = slices.DeleteFunc(a.Examples, func(e alert.Example) bool { return u.removed[e] || u.removed[alert.Example{Author: e.Author}] })
	}
	return alerts
}

// watchTags counts the recent tags of a graph that is a stream: one made of hashtags, or of baskets that
// expire. Counting costs more than a small update, so it pauses like a preview.
func (u *Update) watchTags(ctx context.Context, state store.State, changedBaskets int64) error {
	s, now := &u.state, state.Clock().Now()
	if changedBaskets == 0 && !s.TagsWaiting {
		return nil
	}
	if u.minSize == 0 || !state.HasHashtags && state.Settings.MaxAge == 0 {
		u.changed, s.TagsWaiting = u.changed || s.TagsWaiting, false
		return nil
	}
	u.changed = true
	if s.TagsWaiting = state.WallTime.Before(s.TagsNext) && now.Sub(s.TagsSeen).Abs() < work.LongestPause; s.TagsWaiting {
		return nil
	}

	started, from, read := time.Now(), now.Add(-newsFor), alertstore.Baskets
	if s.TagsSeen.After(from) && !s.TagsSeen.After(now) {
		from = s.TagsSeen
	}
	if state.HasHashtags {
		read = alertstore.Posts
	}
	const maxNewPosts = 100_000
	posts, err := read(ctx, u.tx, from.Add(-alert.Reach), alert.MaxPosts+min(changedBaskets, maxNewPosts))
	if err != nil {
		return err
	}
	// History is looked at on each hour that it passes, and then as it is now.
	for at := from.Truncate(time.Hour).Add(time.Hour); at.Before(now); at = at.Add(time.Hour) {
		u.alerts = append(u.alerts, s.Memory.RisingTags(posts, at, u.minSize)...)
	}
	u.alerts = append(u.alerts, s.Memory.RisingTags(posts, now, u.minSize)...)
	s.TagsSeen, s.TagsNext = now, state.WallTime.Add(work.PauseAfter(time.Since(started)))
	return ctx.Err()
}
