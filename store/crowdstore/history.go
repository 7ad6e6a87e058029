package crowdstore

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// A History writes the snapshots of an update in the background, many at a time.
type History struct {
	tx                *store.Tx
	snapshots, events [][]any // rows that are not written yet
	crowds            int     // in those snapshots
	lives             map[int64]*life
	stays             stays
	erasures          erasures
}

// A life is what a crowd has been like since its row was last written.
type life struct {
	first, last       time.Time
	size, peak, texts int32
	terms             string
	examples          []crowd.Example // at the peak
}

// NewHistory returns a writer of snapshots.
func NewHistory(tx *store.Tx) *History { return &History{tx: tx, lives: map[int64]*life{}} }

// Add stores a snapshot, which is later than all before it.
func (h *History) Add(ctx context.Context, s crowd.Snapshot) error {
	if h.erasures.pending() { // which apply to the earlier snapshots only
		if err := h.Flush(ctx); err != nil {
			return err
		}
	}
	ids, terms, texts := make([]int64, len(s.Crowds)), make([]string, len(s.Crowds)), make([]int32, len(s.Crowds))
	for i, c := range s.Crowds {
		ids[i], terms[i], texts[i] = c.ID, strings.Join(c.Terms, " "), int32(c.Texts)
		l := h.lives[c.ID]
		if l == nil {
			l = &life{first: s.At}
			h.lives[c.ID] = l
		}
		l.last, l.size, l.terms, l.texts = s.At, int32(len(c.Members)), terms[i], texts[i]
		if l.size >= l.peak {
			l.peak, l.examples = l.size, c.Examples
		}
	}
	h.snapshots, h.crowds = append(h.snapshots, []any{s.At, s.Active, ids, terms, texts}), h.crowds+len(ids)
	for _, e := range s.Events {
		h.events = append(h.events, []any{s.At, e.Group, zeronull.Int8(e.Other), string(e.Kind)})
	}
	const batch = 10_000
	if err := h.stays.add(ctx, h.tx, s); err != nil || h.crowds+len(h.snapshots)+len(h.stays.ended) < batch {
		return err
	}
	if err := h.stays.writeEnded(h.tx); err != nil {
		return err
	}
	return h.write()
}

// Flush writes all that is left, and then applies the erasures.
func (h *History) Flush(ctx context.Context) error {
	if err := h.stays.writeAll(h.tx); err != nil {
		return err
	}
	if err := h.write(); err != nil {
		return err
	}
	return h.erasures.apply(ctx, h.tx)
}

func (h *History) write() error {
	const crowdBytes = 300
	snapshots, events, lives, bytes := h.snapshots, h.events, h.lives, (h.crowds+len(h.snapshots))*crowdBytes
	if len(snapshots) == 0 {
		return nil
	}
	h.snapshots, h.events, h.lives, h.crowds = nil, nil, map[int64]*life{}, 0
	return h.tx.Write(bytes, func(ctx context.Context, r store.Runner) error {
		if err := copyValues(ctx, r, "packed_snapshots", "at active crowds terms texts", snapshots); err != nil {
			return err
		}
		if err := copyValues(ctx, r, "crowd_log", "at crowd other event", events); err != nil {
			return err
		}
		return saveLives(ctx, r, lives)
	})
}

func saveLives(ctx context.Context, r store.Runner, lives map[int64]*life) error {
	ids := slices.Sorted(maps.Keys(lives))
	var firsts, lasts []time.Time
	var sizes, peaks, texts []int32
	var terms []string
	for _, id := range ids {
		l := lives[id]
		firsts, lasts, terms = append(firsts, l.first), append(lasts, l.last), append(terms, l.terms)
		sizes, peaks, texts = append(sizes, l.size), append(peaks, l.peak), append(texts, l.texts)
	}
	peaked, err := store.All(ctx, r, pgx.RowTo[int64], queries.SaveLives, ids, firsts, lasts, sizes, peaks, terms, texts)
	if err != nil {
		return err
	}
	var rows [][]any
	for _, id := range peaked {
		rows = appendExamples(rows, id, 0, lives[id].examples)
	}
	return copyValues(ctx, r, "crowd_examples", exampleColumns, rows)
}

const exampleColumns = "crowd number rank author message_id at body"

// appendExamples takes the id of a crowd, or its number in the preview.
func appendExamples(rows [][]any, id int64, number int, examples []crowd.Example) [][]any {
	for i, e := range examples {
		rows = append(rows, []any{zeronull.Int8(id), zeronull.Int4(number), i + 1, e.Author, e.MessageID, e.At, e.Text})
	}
	return rows
}

func copyValues(ctx context.Context, r store.Runner, table, columns string, rows [][]any) error {
	return store.Copy(ctx, r, table, columns, seq.Of(rows), func(row []any) []any { return row })
}

func packMembers(members []crowd.Member) (authors, messageIDs []string) {
	authors, messageIDs = make([]string, len(members)), make([]string, len(members))
	last := 0
	for i, m := range members {
		authors[i], messageIDs[i] = m.Author, m.MessageID
		if m.MessageID != "" {
			last = i + 1
		}
	}
	return authors, messageIDs[:last]
}

// SavePreview replaces the preview of the present. madeAt is by the server's clock, and new messages wait
// until a pause after it.
func SavePreview(ctx context.Context, tx *store.Tx, preview crowd.Snapshot, madeAt time.Time, pause time.Duration) error {
	if err := store.Exec(ctx, tx, queries.StartPreview, preview.At, preview.Active, madeAt, pause); err != nil {
		return err
	}
	var crowds, examples [][]any
	for i, c := range preview.Crowds {
		authors, ids := packMembers(c.Members)
		crowds = append(crowds, []any{i + 1, zeronull.Int8(c.ID), c.Terms, authors, ids, c.Texts})
		examples = appendExamples(examples, 0, i+1, c.Examples)
	}
	if err := copyValues(ctx, tx, "crowd_examples", exampleColumns, examples); err != nil {
		return err
	}
	return copyValues(ctx, tx, "packed_preview", "number crowd terms authors message_ids texts", crowds)
}

// PruneSnapshots drops the snapshots before a time, but never the last.
func PruneSnapshots(ctx context.Context, tx *store.Tx, before time.Time) error {
	return store.Exec(ctx, tx, queries.PruneSnapshots, before)
}

// CountSnapshots counts the snapshots with from <= time < before, except the last of all, which
// [PruneSnapshots] keeps.
func CountSnapshots(ctx context.Context, tx *store.Tx, from, before time.Time) (int64, error) {
	return store.One(ctx, tx, pgx.RowTo[int64], queries.CountSnapshotsBetween, from, before)
}
