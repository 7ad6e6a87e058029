package crowds

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store/crowdstore"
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
