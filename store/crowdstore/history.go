package crowdstore

import (
	"context"
	"encoding/json"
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
	tx        *store.Tx
	snapshots []crowd.Snapshot
	members   int
	lives     map[int64]*life // since this update first saw each crowd
	last      time.Time

	authors, mentions map[string]float64 // to erase, up to a time in Unix seconds
}

// A life is when a crowd was first and last seen, and what it was like.
type life struct {
	first, last time.Time
	size, peak  int32
	terms       []string
}

// NewHistory returns a writer of snapshots.
func NewHistory(tx *store.Tx) *History {
	return &History{tx: tx, lives: map[int64]*life{}, authors: map[string]float64{}, mentions: map[string]float64{}}
}

// Add stores a snapshot, which is later than all before it.
func (h *History) Add(s crowd.Snapshot) error {
	for _, c := range s.Crowds {
		l := h.lives[c.ID]
		if l == nil {
			l = &life{first: s.At}
			h.lives[c.ID] = l
		}
		size := int32(len(c.Members))
		*l = life{l.first, s.At, size, max(l.peak, size), c.Terms}
		h.members += len(c.Members)
	}
	h.snapshots, h.last = append(h.snapshots, s), s.At
	const batch = 20_000
	if h.members+len(h.snapshots) < batch {
		return nil
	}
	return h.write(h.last)
}

// Erase takes an author out of the snapshots up to a time.
func (h *History) Erase(author string, until time.Time) {
	seconds := float64(until.UnixMicro()) / 1e6
	h.authors[author], h.mentions[crowd.Mention(author)] = seconds, seconds
}

// Close writes what is left. One pass over the snapshots then serves all erasures.
func (h *History) Close(ctx context.Context) error {
	if err := h.write(h.last.Add(1)); err != nil || len(h.authors) == 0 {
		return err
	}
	erasures, err := json.Marshal([]any{h.authors, h.mentions})
	if err == nil {
		err = store.Exec(ctx, h.tx, queries.EraseAuthors, string(erasures))
	}
	return err
}

// write sends the snapshots, and the lives of the crowds that were last seen before a time.
func (h *History) write(before time.Time) error {
	var ids []int64
	var firsts, lasts []time.Time
	var sizes, peaks []int32
	var terms []string
	for _, id := range slices.Sorted(maps.Keys(h.lives)) {
		if l := h.lives[id]; l.last.Before(before) {
			ids, firsts, lasts = append(ids, id), append(firsts, l.first), append(lasts, l.last)
			sizes, peaks, terms = append(sizes, l.size), append(peaks, l.peak), append(terms, strings.Join(l.terms, " "))
			delete(h.lives, id)
		}
	}
	const memberBytes = 150
	snapshots, bytes := h.snapshots, (h.members+len(h.snapshots))*memberBytes
	h.snapshots, h.members = nil, 0
	if len(snapshots)+len(ids) == 0 {
		return nil
	}
	return h.tx.Write(bytes, func(ctx context.Context, r store.Runner) error {
		var rows, events [][]any
		for _, s := range snapshots {
			rows = append(rows, packSnapshot(s))
			for _, e := range s.Events {
				events = append(events, []any{s.At, e.Group, zeronull.Int8(e.Other), string(e.Kind)})
			}
		}
		if err := copyValues(ctx, r, "packed_snapshots", "at active crowds terms member_crowds authors message_ids", rows); err != nil {
			return err
		}
		if err := copyValues(ctx, r, "crowd_log", "at crowd other event", events); err != nil {
			return err
		}
		return store.Exec(ctx, r, queries.SaveLives, ids, firsts, lasts, sizes, peaks, terms)
	})
}

func copyValues(ctx context.Context, r store.Runner, table, columns string, rows [][]any) error {
	return store.Copy(ctx, r, table, columns, seq.Of(rows), func(row []any) []any { return row })
}

func packSnapshot(s crowd.Snapshot) []any {
	crowds, terms := make([]int64, len(s.Crowds)), make([]string, len(s.Crowds))
	memberCrowds, members := make([]int64, 0, s.Active), make([]crowd.Member, 0, s.Active)
	for i, c := range s.Crowds {
		crowds[i], terms[i], members = c.ID, strings.Join(c.Terms, " "), append(members, c.Members...)
		for range c.Members {
			memberCrowds = append(memberCrowds, c.ID)
		}
	}
	authors, ids := packMembers(members)
	return []any{s.At, s.Active, crowds, terms, memberCrowds, authors, ids}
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
	rows := make([][]any, len(preview.Crowds))
	for i, c := range preview.Crowds {
		authors, ids := packMembers(c.Members)
		rows[i] = []any{i + 1, zeronull.Int8(c.ID), c.Terms, authors, ids}
	}
	return copyValues(ctx, tx, "packed_preview", "number crowd terms authors message_ids", rows)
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
