package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/store"
)

type parsedMessage struct {
	store.InboxItem
	terms []string
}

// each reads and tokenises items while another goroutine calls use with them, in order.
func (c *Crowds) each(ctx context.Context, items iter.Seq2[store.InboxItem, error], use func(*parsedMessage) error) error {
	const (
		batchBytes   = 128 << 10
		messageBytes = 128 // besides the text
		batchesAhead = 32
		worthTelling = 1000 // messages
	)
	batches := make(chan []parsedMessage, batchesAhead)
	user, failed := errgroup.WithContext(ctx)
	user.Go(func() error {
		var done int64
		for batch := range batches {
			for i := range batch {
				if err := use(&batch[i]); err != nil {
					return err
				}
			}
			if done += int64(len(batch)); c.resources.Progress != nil && done > worthTelling {
				c.resources.Progress("reading messages", done, 0)
			}
		}
		return nil
	})
	send := func(batch []parsedMessage) error {
		select {
		case batches <- batch:
			return failed.Err()
		case <-failed.Done():
			return failed.Err()
		}
	}
	err := func() error {
		defer close(batches)
		var batch []parsedMessage
		bytes := 0
		for item, err := range items {
			if err != nil {
				return err
			}
			batch = append(batch, parsedMessage{item, c.tokeniser().Terms(item.Text)})
			if bytes += len(item.Text) + messageBytes; bytes >= batchBytes {
				if err := send(batch); err != nil {
					return err
				}
				batch, bytes = make([]parsedMessage, 0, len(batch)), 0
			}
		}
		return send(batch)
	}()
	return cmp.Or(user.Wait(), err)
}

// makesBaskets is false for a graph that edges feed, whose queue would refuse them for ever.
func (c *Crowds) makesBaskets() bool { return c.tx.Settings.Hashtags && c.tx.FedBy != store.ByEdges }

// addBasket makes a basket of a message's hashtags. Its id names no author, and is the same for a
// resend.
func (c *Crowds) addBasket(m *parsedMessage) error {
	if !c.makesBaskets() {
		return nil
	}
	tags := crowd.Hashtags(m.terms)
	if len(tags) == 0 {
		return nil
	}
	for i, tag := range tags {
		tags[i] = strings.Clone(tag)
	}
	identity := []string{m.Author, m.ID}
	if m.ID == "" {
		identity = append(append(identity, fmt.Sprint(m.At.UnixMicro())), tags...)
	}
	hash := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	c.baskets = append(c.baskets, store.Change{
		Source: fmt.Sprintf("message %x", hash[:12]), Items: tags, At: c.timeOf(m), Weight: 1, Origin: store.FromHashtags,
	})
	const batch = 5000
	if len(c.baskets) < batch {
		return nil
	}
	return c.sendBaskets()
}

func (c *Crowds) sendBaskets() error {
	baskets := c.baskets
	if c.baskets = nil; len(baskets) == 0 {
		return nil
	}
	return c.tx.EnqueueHashtags(baskets)
}
