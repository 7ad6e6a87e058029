// Package alertstore reads and writes the tables of the feed of alerts during an update.
package alertstore

import (
	"context"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/alert"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

var queries = sql.Bind[struct {
	StartAlerts, SaveAlertState, AddAlert, AnnounceAlerts, NameAlertedCrowd, EraseFromAlerts, EraseAlertTerms sql.Query
	EraseAlertPosts, PruneAlertPosts, NewestAlertPosts, NewestAlertBaskets, ClearAlerts, ReadCovered          sql.Query
}]()

// State is where the rules stand.
type State struct {
	Memory alert.Memory
	// TagsSeen is when tags were last counted, by the schema's clock, or zero. TagsNext is when they may be
	// counted again, by the server's, and TagsWaiting says that some have come in between.
	TagsSeen, TagsNext time.Time
	TagsWaiting        bool
}

// Start drops the alerts that were raised before a time, and reads the state without the covered authors.
func Start(ctx context.Context, tx *store.Tx, keepFrom time.Time) (s State, err error) {
	_, err = store.Scan(ctx, tx, queries.StartAlerts, []any{keepFrom}, &s.Memory, (*zeronull.Timestamptz)(&s.TagsSeen), &s.TagsNext, &s.TagsWaiting)
	return s, err
}

// Covered reads the authors of [alert.Memory.Covered].
func Covered(ctx context.Context, tx *store.Tx) (map[alert.Author]bool, error) {
	authors, err := store.One(ctx, tx, pgx.RowTo[[]alert.Author], queries.ReadCovered)
	covered := make(map[alert.Author]bool, len(authors))
	for _, author := range authors {
		covered[author] = true
	}
	return covered, err
}

// Save stores the state.
func Save(tx *store.Tx, s State) error {
	memory, err := json.Marshal(s.Memory)
	if err != nil {
		return err
	}
	var covered []alert.Author
	if s.Memory.Covered != nil {
		covered = slices.AppendSeq(make([]alert.Author, 0, len(s.Memory.Covered)), maps.Keys(s.Memory.Covered))
		slices.Sort(covered)
	}
	return tx.WriteQuery(0, queries.SaveAlertState, string(memory), zeronull.Timestamptz(s.TagsSeen), s.TagsNext, s.TagsWaiting, covered)
}

// Add appends alerts to the feed, which listeners hear of at the commit. It also gives the last alert
// of each named story the id of its crowd.
func Add(ctx context.Context, tx *store.Tx, alerts []alert.Alert, named []alert.Story) error {
	var batch pgx.Batch
	for _, a := range alerts {
		ids, authors := make([]string, len(a.Examples)), make([]int64, len(a.Examples))
		for i, example := range a.Examples {
			ids[i], authors[i] = example.MessageID, example.Author
		}
		batch.Queue(tx.SQL(queries.AddAlert), a.At, string(a.Kind), a.Terms, a.Size, a.Baseline, a.Total, zeronull.Int8(a.Crowd), ids, authors)
	}
	if len(alerts) > 0 {
		batch.Queue(tx.SQL(queries.AnnounceAlerts), tx.Schema())
	}
	for _, story := range named {
		batch.Queue(tx.SQL(queries.NameAlertedCrowd), story.Crowd, story.ReportedAt, story.Terms)
	}
	return store.Send(ctx, tx, &batch)
}

// Erase takes some messages out of every alert. One without an id stands for all of its author's.
func Erase(ctx context.Context, tx *store.Tx, messages iter.Seq[alert.Example]) error {
	authors, ids := columnsOf(messages)
	return store.Exec(ctx, tx, queries.EraseFromAlerts, authors, ids)
}

func columnsOf(messages iter.Seq[alert.Example]) (authors []alert.Author, ids []string) {
	for m := range messages {
		authors, ids = append(authors, m.Author), append(ids, m.MessageID)
	}
	return authors, ids
}

// EraseTerms takes each term out of the alerts since its time, and all terms out of those about a crowd
// that has no member left. It returns the terms that those alerts lost.
func EraseTerms(ctx context.Context, tx *store.Tx, terms []string, since []time.Time) ([]string, error) {
	return store.All(ctx, tx, pgx.RowTo[string], queries.EraseAlertTerms, terms, since)
}

// ClearCrowds deletes the alerts about crowds, and what the rules remember of them.
func ClearCrowds(ctx context.Context, tx *store.Tx) error {
	return store.Exec(ctx, tx, queries.ClearAlerts, []string{string(alert.NewCrowd), string(alert.GrowingCrowd)}, "stories")
}

// ClearTags does the same for tags and ties.
func ClearTags(ctx context.Context, tx *store.Tx) error {
	return store.Exec(ctx, tx, queries.ClearAlerts, []string{string(alert.RisingTag), string(alert.NewTie)}, "tags")
}
