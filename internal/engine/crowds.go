package engine

import (
	"cmp"
	"context"
	"iter"
	"sync"
	"time"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// previewEvery is the least time between two previews that nothing else calls for.
const previewEvery = time.Minute

// CrowdCounts say what an update did for crowd discovery.
type CrowdCounts struct {
	Snapshots int64 `json:"snapshots"`
	// The next four are the messages that reached the profiles in this update. Queued ones do so
	// when a snapshot or a preview is due.
	Counted int64 `json:"counted"`
	Empty   int64 `json:"empty"`    // nothing but stop words, links and symbols
	Resent  int64 `json:"resent"`   // their ids were known
	TooLate int64 `json:"too_late"` // older than active_for
}

// MessageImport is messages to apply after the queue.
type MessageImport struct {
	Messages iter.Seq2[store.Message, error]
	// KeepClock leaves the setting clock as it is.
	KeepClock bool
}

// Crowds is the part of an update that discovers crowds. It has two halves, on either side of the
// graph's part: the first may give that baskets, which in turn may move the clock.
type Crowds struct {
	CrowdCounts
	Taken int64 // from the queue

	resources Resources
	tx        *store.Tx
	state     store.CrowdState
	tokeniser func() crowd.Tokeniser
	baskets   []store.Change

	stream  *crowd.Stream // nil until the update needs the profiles
	history *store.History
}

// StartCrowds takes the queued messages, and applies those of an import if there is one.
func StartCrowds(ctx context.Context, tx *store.Tx, resources Resources, file *MessageImport) (c *Crowds, err error) {
	c = &Crowds{resources: resources, tx: tx, tokeniser: sync.OnceValue(tx.Settings.Tokeniser)}
	tx.WriteBehind = resources.writeBehind()
	if c.state, err = tx.TakeMessages(ctx); err != nil {
		return nil, err
	}
	c.Taken, tx.HasMessages = c.state.Taken, c.state.Head.Data != nil || c.state.Waiting || c.state.Taken > 0
	if at := c.state.Newest; at != nil {
		tx.Reach(*at)
	}
	if at := c.state.Live; at != nil {
		tx.Observe(*at, *at)
	}
	if c.Taken > 0 && c.makesBaskets() {
		if err := c.each(ctx, tx.Inbox(ctx, c.state.FirstTaken), c.addBasket); err != nil {
			return nil, err
		}
	}
	if file != nil {
		if err := c.load(ctx, file); err != nil {
			return nil, err
		}
	}
	return c, c.sendBaskets()
}

func (c *Crowds) load(ctx context.Context, file *MessageImport) error {
	if err := c.open(ctx); err != nil {
		return err
	}
	items := seq.Map(file.Messages, func(m store.Message) store.InboxItem { return store.InboxItem{Message: m} })
	see := ClockChooser(&c.tx.State, !file.KeepClock && c.tx.Vertices == 0)
	return c.each(ctx, items, func(m *parsedMessage) error {
		if see(m.At); m.At.IsZero() {
			m.At = c.tx.Now()
		}
		c.tx.Observe(m.At, c.tx.WallTime)
		return cmp.Or(c.addBasket(m), c.apply(ctx, m))
	})
}

// Finish takes the snapshots that have fallen due, and refreshes the preview if it is time to.
func (c *Crowds) Finish(ctx context.Context) error {
	if c.stream == nil && c.due() {
		if err := c.open(ctx); err != nil {
			return err
		}
	}
	if c.stream != nil {
		if err := c.close(ctx); err != nil {
			return err
		}
	}
	return c.tx.PruneSnapshots(ctx)
}

// due reports whether there is anything new to show. Until then messages stay in the inbox, so
// that the cost of a small update does not depend on the number of authors.
func (c *Crowds) due() bool {
	s, now, config := c.state, c.tx.Now(), c.config()
	news := s.Taken > 0 || s.Waiting
	switch {
	case !news && s.Head.Idle:
		return false
	case s.Removals > 0, s.PreviewedAt == nil, s.Head.Shape != config.Shape():
		return true
	case !crowd.NextSnapshot(s.Head.Clock, config.SnapshotEvery).After(now):
		return true
	}
	return (news || now.After(s.Head.Clock)) && c.tx.WallTime.Sub(*s.PreviewedAt).Abs() >= previewEvery
}

func (c *Crowds) config() crowd.Config { return c.tx.Settings.CrowdConfig(c.resources.Threads) }

// open restores the stream, and applies the inbox.
func (c *Crowds) open(ctx context.Context) (err error) {
	if c.stream, err = c.tx.LoadStream(ctx, c.config(), c.state.Head); err != nil {
		return err
	}
	c.history = c.tx.NewHistory()
	return c.each(ctx, c.tx.Inbox(ctx, 0), func(m *parsedMessage) error { return c.apply(ctx, m) })
}

func (c *Crowds) apply(ctx context.Context, m *parsedMessage) error {
	if m.Removal {
		c.stream.Remove(m.Author)
		c.history.Erase(m.Author, c.stream.Now())
		return ctx.Err()
	}
	at := c.timeOf(m)
	if err := c.advance(ctx, at); err != nil {
		return err
	}
	switch c.stream.Add(crowd.Message{Author: m.Author, ID: m.ID, At: at, Terms: m.terms}) {
	case crowd.Counted:
		c.Counted++
	case crowd.Empty:
		c.Empty++
	case crowd.Resent:
		c.Resent++
	case crowd.TooLate:
		c.TooLate++
	}
	return nil
}

// timeOf returns when a message counts as sent, which is never after the schema's present.
func (c *Crowds) timeOf(m *parsedMessage) time.Time {
	if now := c.tx.Now(); m.At.After(now) {
		return now
	}
	return m.At
}

func (c *Crowds) advance(ctx context.Context, to time.Time) error {
	return c.stream.Advance(to, func(s crowd.Snapshot) error {
		c.Snapshots++
		return cmp.Or(ctx.Err(), c.history.Add(s))
	})
}

func (c *Crowds) close(ctx context.Context) error {
	// A stream that has had no message must not start at the wall time: history may be on its way.
	if c.state.Head.Data == nil && c.CrowdCounts == (CrowdCounts{}) {
		return c.tx.EmptyInbox(ctx)
	}
	if err := c.advance(ctx, c.tx.Now()); err != nil {
		return err
	}
	if err := c.history.Close(ctx); err != nil {
		return err
	}
	if err := cmp.Or(c.tx.EmptyInbox(ctx), c.tx.SaveStream(ctx, c.stream)); err != nil {
		return err
	}
	return c.tx.SavePreview(ctx, c.stream.Preview())
}
