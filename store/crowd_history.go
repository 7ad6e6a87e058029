package store

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
)

// A History writes the snapshots of an update in the background, many at a time.
type History struct {
	tx        *Tx
	snapshots []crowd.Snapshot
	members   int
	lives     map[int64]*life // since this update first saw each crowd
	last      time.Time

	authors, mentions map[string]float64 // to erase, up to a time in Unix seconds
}

type life struct {
	first, last time.Time
	size, peak  int32
	terms       []string
}

// NewHistory returns a writer of snapshots.
func (t *Tx) NewHistory() *History {
	return &History{tx: t, lives: map[int64]*life{}, authors: map[string]float64{}, mentions: map[string]float64{}}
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
		_, err = h.tx.exec(ctx, "erase_authors", string(erasures))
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
	t, snapshots, bytes := h.tx, h.snapshots, (h.members+len(h.snapshots))*memberBytes
	if h.snapshots, h.members = nil, 0; len(snapshots)+len(ids) == 0 {
		return nil
	}
	return t.write(bytes, func(ctx context.Context) error {
		var rows, events [][]any
		for _, s := range snapshots {
			rows = append(rows, packSnapshot(s))
			for _, e := range s.Events {
				events = append(events, []any{s.At, e.Group, zeronull.Int8(e.Other), string(e.Kind)})
			}
		}
		if err := t.copyValues(ctx, "packed_snapshots", "at active crowds terms member_crowds authors message_ids", rows); err != nil {
			return err
		}
		if err := t.copyValues(ctx, "crowd_log", "at crowd other event", events); err != nil {
			return err
		}
		_, err := t.tx.Exec(ctx, t.store.queries["save_lives"], ids, firsts, lasts, sizes, peaks, terms)
		return err
	})
}

func (t *Tx) copyValues(ctx context.Context, table, columns string, rows [][]any) error {
	return copyInto(ctx, t, table, columns, slices.Values(rows), func(row []any) []any { return row })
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
		if authors[i], messageIDs[i] = m.Author, m.MessageID; m.MessageID != "" {
			last = i + 1
		}
	}
	return authors, messageIDs[:last]
}

// SavePreview replaces the preview of the present.
func (t *Tx) SavePreview(ctx context.Context, preview crowd.Snapshot) error {
	if _, err := t.exec(ctx, "start_preview", preview.At, preview.Active, t.WallTime); err != nil {
		return err
	}
	rows := make([][]any, len(preview.Crowds))
	for i, c := range preview.Crowds {
		authors, ids := packMembers(c.Members)
		rows[i] = []any{i + 1, zeronull.Int8(c.ID), c.Terms, authors, ids}
	}
	return t.alone(func() error {
		return t.copyValues(ctx, "packed_preview", "number crowd terms authors message_ids", rows)
	})
}

// PruneSnapshots drops what the setting keep_snapshots keeps no longer.
func (t *Tx) PruneSnapshots(ctx context.Context) error {
	if t.Settings.KeepSnapshots == 0 {
		return nil
	}
	_, err := t.exec(ctx, "prune_snapshots", t.Cutoff(t.Settings.KeepSnapshots))
	return err
}

// WouldDiscardSnapshots counts those that the settings would drop and earlier ones would have kept.
func (t *Tx) WouldDiscardSnapshots(ctx context.Context, earlier Settings) (n int64, err error) {
	was := t.State
	was.Settings = earlier
	err = t.tx.QueryRow(ctx, t.store.queries["count_snapshots_between"],
		was.Cutoff(earlier.KeepSnapshots), t.Cutoff(t.Settings.KeepSnapshots)).Scan(&n)
	return n, err
}
