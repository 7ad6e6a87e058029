package crowdstore

import (
	"context"
	"time"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// longestStay is in microseconds. The views of crowds count on it.
const longestStay = int64(24 * time.Hour / time.Microsecond)

// A stay is a run of snapshots in which an author has one crowd and one latest message. Until it is
// known to end sooner, its row says that it lasts for longestStay.
type stay struct {
	messageID string
	crowd     int64
	since     int64 // in microseconds since 1970
	seenIn    int32 // the last snapshot that had it, counted within this update
	stored    bool
}

type stayRow struct {
	author string
	stay
	until int64
}

// eachOpenStay reads the stays of the last snapshot.
func eachOpenStay(ctx context.Context, r store.Runner, use func(author string, s stay)) error {
	var author string
	var since time.Time
	s := stay{stored: true}
	return store.ForEach(ctx, r, queries.OpenStays, nil, []any{&author, &s.crowd, &s.messageID, &since}, func() error {
		s.since = since.UnixMicro()
		use(author, s)
		return nil
	})
}

// stays turns the members of snapshots into stays, so that a snapshot costs only what it changes.
type stays struct {
	open      map[string]stay // by author; nil until a snapshot needs them
	ended     []stayRow       // that are not written yet
	snapshots int32
}

func (s *stays) add(ctx context.Context, tx *store.Tx, snapshot crowd.Snapshot) error {
	if s.open == nil {
		s.open = map[string]stay{}
		if err := eachOpenStay(ctx, tx, func(author string, found stay) { s.open[author] = found }); err != nil {
			return err
		}
	}
	s.snapshots++
	at := snapshot.At.UnixMicro()
	for _, c := range snapshot.Crowds {
		for _, m := range c.Members {
			current, found := s.open[m.Author]
			if !found || current.crowd != c.ID || current.messageID != m.MessageID || at >= current.since+longestStay {
				if found {
					s.end(m.Author, current, at)
				}
				current = stay{messageID: m.MessageID, crowd: c.ID, since: at}
			}
			current.seenIn = s.snapshots
			s.open[m.Author] = current
		}
	}
	for author, current := range s.open {
		if current.seenIn != s.snapshots {
			s.end(author, current, at)
			delete(s.open, author)
		}
	}
	return nil
}

func (s *stays) end(author string, ended stay, at int64) {
	if latest := ended.since + longestStay; at < latest || !ended.stored {
		s.ended = append(s.ended, stayRow{author, ended, min(at, latest)})
	}
}

// writeAll writes the open stays too, and forgets them.
func (s *stays) writeAll(tx *store.Tx) error {
	const batch = 20_000
	for author, current := range s.open {
		if s.end(author, current, current.since+longestStay); len(s.ended) >= batch {
			if err := s.writeEnded(tx); err != nil {
				return err
			}
		}
	}
	s.open = nil
	return s.writeEnded(tx)
}

func (s *stays) writeEnded(tx *store.Tx) error {
	const rowBytes = 150
	ended := s.ended
	s.ended = nil
	if len(ended) == 0 {
		return nil
	}
	return tx.Write(len(ended)*rowBytes, func(ctx context.Context, r store.Runner) error {
		var authors []string
		var sinces, untils []time.Time
		added := ended[:0]
		for _, row := range ended {
			if row.stored {
				authors, sinces, untils = append(authors, row.author), append(sinces, time.UnixMicro(row.since)), append(untils, time.UnixMicro(row.until))
			} else {
				added = append(added, row)
			}
		}
		if err := store.Exec(ctx, r, queries.EndStays, authors, sinces, untils); err != nil {
			return err
		}
		return store.Copy(ctx, r, "crowd_stays", "author crowd message_id since until", seq.Of(added), func(row stayRow) []any {
			return []any{row.author, row.crowd, row.messageID, time.UnixMicro(row.since), time.UnixMicro(row.until)}
		})
	})
}
