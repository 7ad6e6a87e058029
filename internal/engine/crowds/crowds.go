// Package crowds is the part of an update that discovers crowds in messages.
package crowds

import (
	"context"
	"iter"
	"sync"
	"time"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
)

// A Watcher is told what an update finds, in order.
type Watcher interface {
	WatchCrowds(context.Context) error // before SawMessage and SawCrowds
	SawMessage(author string)
	SawCrowds(snapshotOrPreview crowd.Snapshot)
	SawHashtags(author, id string, at time.Time, tags []string) error
	// SawHashtagsGo comes in order with SawHashtags, and SawRemoval later, in order with SawCrowds.
	SawHashtagsGo(author, messageID string)
	SawRemoval(author, messageID string) // the id is "" if the author goes
	SawUnusedTerms([]crowd.Erasure)
}

// Counts say what an update did. The root package's CrowdCounts describes the fields.
type Counts struct{ Snapshots, Counted, Empty, Resent, TooLate int64 }

// An Import is messages to apply after the queue.
type Import struct {
	Messages iter.Seq2[crowdstore.Message, error]
	// ChoosesClock lets their times put the schema on the events clock.
	ChoosesClock bool
}

// An Update has two halves, [Start] and [Update.Finish], on either side of the graph's update: the
// first may give the graph baskets, and the graph's own baskets may move the clock.
type Update struct {
	Counts

	watcher   Watcher
	tx        *store.Tx
	settings  settings.Settings
	clock     *clock.Clock
	resources work.Resources
	state     crowdstore.State
	tokeniser func() crowd.Tokeniser
	hashtags  hashtags
	updateID  int64
	keptTexts bool // at the last update

	stream  *crowd.Stream // nil until the update needs the profiles
	unfed   []crowd.Message
	history *crowdstore.History
}

// Start takes the queued messages, and applies those of an import if there is one. It passes their times
// to the clock, and queues the baskets of their hashtags.
func Start(ctx context.Context, tx *store.Tx, state store.State, clock *clock.Clock, resources work.Resources, file *Import, watcher Watcher) (*Update, error) {
	taken, err := crowdstore.TakeMessages(ctx, tx, clock.Now())
	if err != nil {
		return nil, err
	}
	u := &Update{
		tx: tx, settings: state.Settings, clock: clock, resources: resources, state: taken, watcher: watcher,
		tokeniser: sync.OnceValue(state.Settings.Tokeniser), updateID: state.UpdateID, keptTexts: state.Built != nil && state.Built.KeepTexts,
	}
	u.hashtags.hasGraph = state.Input != store.EdgeInput
	u.hashtags.makesBaskets = u.hashtags.hasGraph && state.Settings.Hashtags
	if at := taken.NewestPast; at != nil {
		clock.Observe(*at, clock.Wall)
	}
	if at := taken.NewestLive; at != nil {
		clock.Observe(*at, *at)
	}
	if taken.Urgent > 0 || taken.Taken > 0 && u.hashtags.makesBaskets {
		feed := func(m *parsedMessage) error { return u.feedGraph(ctx, m) }
		if err := u.eachParsed(ctx, crowdstore.Inbox(ctx, tx, taken.FirstTaken), feed); err != nil {
			return nil, err
		}
	}
	if file != nil {
		if err := u.load(ctx, file); err != nil {
			return nil, err
		}
	}
	return u, u.sendBaskets()
}

// Taken returns the number of changes that [Start] took from the queue.
func (u *Update) Taken() int64 { return u.state.Taken }

// HasMessages reports whether the schema holds any messages, besides those of the import.
func (u *Update) HasMessages() bool {
	return !u.state.Head.Clock.IsZero() || u.state.Waiting || u.state.Taken > 0
}

func (u *Update) load(ctx context.Context, file *Import) error {
	if err := u.open(ctx); err != nil {
		return err
	}
	items := seq.Map(file.Messages, func(m crowdstore.Message) crowdstore.InboxItem {
		return crowdstore.InboxItem{Op: crowdstore.AddMessage, Message: m}
	})
	chooseClock := u.clock.ForImport(file.ChoosesClock)
	return u.eachParsed(ctx, items, func(m *parsedMessage) error {
		chooseClock(m.At)
		if m.At.IsZero() {
			m.At = u.clock.Now()
		}
		u.clock.Observe(m.At, u.clock.Wall)
		if err := u.feedGraph(ctx, m); err != nil {
			return err
		}
		return u.apply(ctx, m)
	})
}

// Finish takes the snapshots that have fallen due, and refreshes the preview if it is time to.
func (u *Update) Finish(ctx context.Context) error {
	started := time.Now()
	if u.stream == nil && u.due() {
		if err := u.open(ctx); err != nil {
			return err
		}
	}
	if u.stream != nil {
		if err := u.close(ctx, started); err != nil {
			return err
		}
	}
	if err := u.tidyBaskets(ctx); err != nil {
		return err
	}
	if u.keptTexts && !u.settings.KeepTexts {
		if err := crowdstore.DropTexts(ctx, u.tx); err != nil {
			return err
		}
	}
	if keep := u.settings.KeepSnapshots; keep > 0 {
		return crowdstore.PruneSnapshots(ctx, u.tx, keep.Before(u.clock.Now()))
	}
	return nil
}

// due reports whether there is anything new to show. Until then messages stay in the inbox, so
// that the cost of a small update does not depend on the number of authors.
func (u *Update) due() bool {
	s, now, config := u.state, u.clock.Now(), u.config()
	news := s.Taken > 0 || s.Waiting
	switch {
	case !news && s.Head.Idle:
		return false
	case s.Urgent > 0, s.PreviewedAt == nil, s.Head.Shape != config.Shape():
		return true
	case !crowd.NextSnapshot(s.Head.Clock, config.SnapshotEvery).After(now):
		return true
	}
	age := u.clock.Wall.Sub(*s.PreviewedAt).Abs()
	// Without news a preview can only lose old messages, which is worth its cost once a fair share has gone.
	const idlePreviews = 24 // within active_for
	return news && age >= s.PreviewPause || now.After(s.Head.Clock) && age >= max(work.LongestPause, config.ActiveFor/idlePreviews)
}

func (u *Update) config() crowd.Config {
	return u.settings.CrowdConfig(u.resources.Threads, u.resources.Memory)
}

// open restores the stream, and applies the inbox.
func (u *Update) open(ctx context.Context) (err error) {
	u.stream, err = crowdstore.LoadStream(ctx, u.tx, u.config(), u.state.Head)
	if err != nil {
		return err
	}
	if err := u.watcher.WatchCrowds(ctx); err != nil {
		return err
	}
	u.history = crowdstore.NewHistory(u.tx)
	return u.eachParsed(ctx, crowdstore.Inbox(ctx, u.tx, 0), func(m *parsedMessage) error { return u.apply(ctx, m) })
}

func (u *Update) apply(ctx context.Context, m *parsedMessage) error {
	const feedTogether = 512 // messages, so that the stream can take several snapshots at once
	if m.Op == crowdstore.AddMessage {
		u.unfed = append(u.unfed, crowd.Message{Author: m.Author, ID: m.ID, At: u.timeOf(m), Terms: m.terms, Text: m.Text})
		if len(u.unfed) < feedTogether {
			return nil
		}
	}
	if err := u.feed(ctx); err != nil {
		return err
	}
	switch m.Op {
	case crowdstore.RemoveMessage:
		unused := u.stream.RemoveMessage(m.Author, m.ID)
		u.history.EraseMessage(m.Author, m.ID, unused)
		u.watcher.SawUnusedTerms(unused)
		u.watcher.SawRemoval(m.Author, m.ID)
	case crowdstore.RemoveAuthor:
		unused := u.stream.RemoveAuthor(m.Author)
		u.history.EraseAuthor(m.Author, unused)
		u.watcher.SawUnusedTerms(unused)
		u.watcher.SawRemoval(m.Author, "")
	case crowdstore.MuteAuthor, crowdstore.UnmuteAuthor:
		u.stream.Mute(m.Author, m.Op == crowdstore.MuteAuthor)
	}
	return ctx.Err()
}

func (u *Update) feed(ctx context.Context) error {
	defer func() { u.unfed = u.unfed[:0] }()
	return u.stream.Feed(ctx, u.unfed, u.listener(ctx))
}

func (u *Update) listener(ctx context.Context) crowd.Listener {
	return crowd.Listener{Added: u.count, Snapshot: func(s crowd.Snapshot) error {
		u.Snapshots++
		u.watcher.SawCrowds(s)
		return u.history.Add(ctx, s)
	}}
}

func (u *Update) count(m crowd.Message, outcome crowd.Outcome) {
	switch outcome {
	case crowd.Counted:
		u.Counted++
		u.watcher.SawMessage(m.Author)
	case crowd.Empty:
		u.Empty++
	case crowd.Resent:
		u.Resent++
	case crowd.TooLate:
		u.TooLate++
	}
}

// timeOf returns when a message counts as sent, which is never after the schema's present.
func (u *Update) timeOf(m *parsedMessage) time.Time {
	if now := u.clock.Now(); m.At.After(now) {
		return now
	}
	return m.At
}

func (u *Update) close(ctx context.Context, started time.Time) error {
	if err := u.feed(ctx); err != nil {
		return err
	}
	// A stream that has had no message must not start at the wall time: history may be on its way.
	begun := !u.state.Head.Clock.IsZero() || u.Counts != (Counts{})
	if begun {
		if err := u.stream.Advance(ctx, u.clock.Now(), u.listener(ctx)); err != nil {
			return err
		}
	}
	if err := u.history.Flush(ctx); err != nil {
		return err
	}
	if err := crowdstore.EmptyInbox(ctx, u.tx); err != nil {
		return err
	}
	if err := crowdstore.SaveStream(ctx, u.tx, u.stream); err != nil || !begun {
		return err
	}
	preview, err := u.stream.Preview(ctx)
	if err != nil {
		return err
	}
	u.watcher.SawCrowds(preview)
	return crowdstore.SavePreview(ctx, u.tx, preview, u.clock.Wall, work.PauseAfter(time.Since(started)))
}
