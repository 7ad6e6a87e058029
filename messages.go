package rrwd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// A Message is something that an author said. Its text is never refused: what cannot be stored is
// cleaned, and only the first 64 KiB are read.
type Message struct {
	Author string    `json:"author"`
	Text   string    `json:"text"`
	At     time.Time `json:"at,omitzero"`  // zero means now
	ID     string    `json:"id,omitempty"` // optional; it makes a resend harmless
}

// Validate reports why the message would be refused, as an [ErrInvalid].
func (m Message) Validate() error {
	if m.ID != "" {
		if err := validateKey("message id", m.ID); err != nil {
			return err
		}
	}
	return cmp.Or(validateKey("author", m.Author), validateTime(m.At))
}

func (m Message) stored() store.Message {
	m.Text = strings.ReplaceAll(strings.ToValidUTF8(m.Text[:min(len(m.Text), crowd.MaxTextBytes)], " "), "\x00", " ")
	m.At = m.At.Truncate(time.Microsecond)
	return store.Message(m)
}

// AddMessage queues a message for crowd discovery.
func (s *Session) AddMessage(ctx context.Context, message Message) error {
	m := message.stored()
	return s.enqueue(ctx, message.Validate(), store.AddMessage, m.Author, m.Text, zeronull.Timestamptz(m.At), zeronull.Text(m.ID))
}

// AddMessages queues many messages: all of them, or after an error none.
func (s *Session) AddMessages(ctx context.Context, messages iter.Seq[Message]) error {
	return s.store.EnqueueMessages(ctx, validated(seq.Infallible(messages), Message.Validate, func(m Message) store.Message {
		if m.At.IsZero() {
			m.At = time.Now()
		}
		return m.stored()
	}))
}

// RemoveAuthor queues erasing an author's profile, and the author from every snapshot.
func (s *Session) RemoveAuthor(ctx context.Context, author string) error {
	return s.enqueue(ctx, validateKey("author", author), store.RemoveAuthor, author)
}

// ImportMessages is [Client.Import] for messages, which should come oldest first. One without a
// time gets the newest before it, or if none has a time, that of the schema's clock. Replace drops
// the crowds and their history, and the graph if their hashtags feed it. If anything else has added
// to that graph, this needs [Options.Discard].
func (c *Client) ImportMessages(ctx context.Context, messages iter.Seq2[Message, error], options ImportOptions) (ImportReport, error) {
	var read int64
	var newest time.Time
	beganUntimed := false
	validate := func(m Message) error {
		if beganUntimed && !m.At.IsZero() { // the first ones would have moved the clock to today
			return fmt.Errorf("%w: this message has a time, but the first has none", ErrInvalid)
		}
		return m.Validate()
	}
	rows := validated(messages, validate, func(m Message) store.Message {
		if read++; read == 1 {
			beganUntimed = m.At.IsZero()
		}
		if m.At.IsZero() {
			m.At = newest
		} else if m.At.After(newest) {
			newest = m.At
		}
		return m.stored()
	})
	if options.Queue {
		return c.load(ctx, options, "", engine.Import{}, func(tx *store.Tx) (ImportCounts, error) {
			see := engine.ClockChooser(&tx.State, !options.KeepClock && tx.Vertices == 0)
			err := tx.EnqueueMessages(ctx, seq.Map(rows, func(m store.Message) store.Message {
				see(m.At)
				return m
			}))
			return ImportCounts{Rows: read}, err
		})
	}
	if err := options.Validate(); err != nil {
		return ImportReport{}, err
	}
	file := &engine.MessageImport{Messages: rows, KeepClock: options.KeepClock}
	report, err := c.update(ctx, engine.Job{Messages: file}, func(tx *store.Tx) error {
		if options.Replace {
			if err := c.dropMessages(ctx, tx, options.KeepClock); err != nil {
				return err
			}
		}
		return c.changeSettings(ctx, tx, options.Settings, false)
	})
	if err == nil {
		report.Read.Rows = read
	}
	return report, err
}

// dropMessages deletes the crowds, and the graph if their hashtags feed it.
func (c *Client) dropMessages(ctx context.Context, tx *store.Tx, keepClock bool) error {
	withGraph := tx.Settings.Hashtags && tx.HasHashtags
	if withGraph && tx.HasOtherInput && !c.discard {
		return fmt.Errorf("%w: the graph goes with the messages' hashtags, but other writes have added to it too (baskets in all: %d); "+
			"to keep it, first set hashtags=false", ErrWouldDiscard, tx.Baskets)
	}
	if err := tx.ClearCrowds(ctx, withGraph); err != nil {
		return err
	}
	if tx.Vertices == 0 {
		tx.RestartClock(keepClock)
	}
	return nil
}

// checkCrowdSettings refuses a change that the graph cannot follow, or that discards snapshots unasked.
func (c *Client) checkCrowdSettings(ctx context.Context, tx *store.Tx, before Settings) error {
	if tx.Settings.Hashtags && !before.Hashtags {
		if err := tx.FedBy.Accept(store.ByBaskets); err != nil {
			return fmt.Errorf("hashtags become baskets: %w", err)
		}
		if f, err := tx.Follower(ctx); err != nil {
			return err
		} else if f != nil {
			return fmt.Errorf("%w: hashtags become baskets, but the graph follows the table %s", ErrInvalid, f.Name)
		}
	}
	if c.discard || tx.Settings.KeepSnapshots == 0 {
		return nil
	}
	snapshots, err := tx.WouldDiscardSnapshots(ctx, before)
	if err == nil && snapshots > 0 {
		return fmt.Errorf("%w: %d snapshots of crowds", ErrWouldDiscard, snapshots)
	}
	return err
}
