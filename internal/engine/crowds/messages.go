package crowds

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
	"github.com/rrwd/rrwd/store/graphstore"
)

type parsedMessage struct {
	crowdstore.InboxItem
	terms []string
}

// eachParsed reads and tokenises items while another goroutine calls use with them, in order.
func (u *Update) eachParsed(ctx context.Context, items iter.Seq2[crowdstore.InboxItem, error], use func(*parsedMessage) error) error {
	const (
		batchBytes   = 128 << 10
		messageBytes = 128 // besides the text
		batchesAhead = 32
		reportAfter  = 1000 // messages
	)
	batches := make(chan []parsedMessage, batchesAhead)
	consumer, failed := errgroup.WithContext(ctx)
	consumer.Go(func() error {
		var done int64
		for batch := range batches {
			for i := range batch {
				if err := use(&batch[i]); err != nil {
					return err
				}
			}
			done += int64(len(batch))
			if done > reportAfter {
				u.resources.Report("reading messages", done, 0)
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
			batch = append(batch, parsedMessage{item, u.tokeniser().Terms(item.Text)})
			bytes += len(item.Text) + messageBytes
			if bytes >= batchBytes {
				if err := send(batch); err != nil {
					return err
				}
				batch, bytes = make([]parsedMessage, 0, len(batch)), 0
			}
		}
		return send(batch)
	}()
	return fault.First(consumer.Wait(), err)
}

// addBasket makes a basket of a message's hashtags. The basket's id is a hash, so that it does not reveal
// the author and is the same if the message is sent again.
func (u *Update) addBasket(m *parsedMessage) error {
	if !u.makesBaskets {
		return nil
	}
	tags := crowd.Hashtags(m.terms)
	if len(tags) == 0 {
		return nil
	}
	for i, tag := range tags {
		tags[i] = strings.Clone(tag)
	}
	if err := u.watcher.SawHashtags(m.Author, m.ID, u.timeOf(m), tags); err != nil {
		return err
	}
	identity := []string{m.Author, m.ID}
	if m.ID == "" {
		identity = append(append(identity, fmt.Sprint(m.At.UnixMicro())), tags...)
	}
	hash := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	u.baskets = append(u.baskets, store.Change{
		Op: graphstore.AddBasket, Source: fmt.Sprintf("message %x", hash[:12]), Items: tags, At: u.timeOf(m), Weight: 1, Body: graphstore.FromHashtags,
	})
	const batch = 5000
	if len(u.baskets) < batch {
		return nil
	}
	return u.sendBaskets()
}

func (u *Update) sendBaskets() error {
	baskets := u.baskets
	u.baskets = nil
	if len(baskets) == 0 {
		return nil
	}
	const basketBytes = 200
	return u.tx.Write(len(baskets)*basketBytes, func(ctx context.Context, r store.Runner) error {
		return store.QueueOf(r).AddAll(ctx, seq.Of(baskets))
	})
}
