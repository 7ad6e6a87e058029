package rrwd

import (
	"context"
	"iter"

	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// MaxLabelBytes is the length of the longest label.
const MaxLabelBytes = MaxKeyBytes

// A Label is the name by which people know a key. The key need not be a vertex, and names need not differ.
type Label struct {
	Vertex string `json:"vertex"`
	Label  string `json:"label"` // empty means none
}

// Validate reports why the label would be refused, as an [ErrInvalid].
func (l Label) Validate() error {
	if err := validateKey("vertex", l.Vertex); err != nil || l.Label == "" {
		return err
	}
	return validateKey("label", l.Label)
}

// SetLabel names a key, with no need for an update. An empty label removes the name.
func (s *Session) SetLabel(ctx context.Context, key, label string) error {
	if err := (Label{key, label}).Validate(); err != nil {
		return err
	}
	return store.Exec(ctx, s.db, queries.SetLabels, []string{key}, []string{label})
}

// SetLabels sets all of the labels in order, or after an error none. It holds them all in memory.
func (s *Session) SetLabels(ctx context.Context, labels iter.Seq[Label]) error {
	var keys, names []string
	for l, err := range validated(seq.Infallible(labels), Label.Validate, func(l Label) Label { return l }) {
		if err != nil {
			return err
		}
		keys, names = append(keys, l.Vertex), append(names, l.Label)
	}
	return store.Exec(ctx, s.db, queries.SetLabels, keys, names)
}

// ImportLabels is [Session.SetLabels] for any number of labels, and takes turns with updates. With
// replace, it drops the stored labels in the same transaction.
func (c *Client) ImportLabels(ctx context.Context, labels iter.Seq2[Label, error], replace bool) error {
	return c.db.Update(ctx, c.engine.Wait, func(tx *store.Tx, _ store.State) error {
		if replace {
			if err := store.ClearLabels(ctx, tx); err != nil {
				return err
			}
		}
		return store.CopyLabels(ctx, tx, validated(labels, Label.Validate, func(l Label) []any { return []any{l.Vertex, l.Label} }))
	})
}

// Labels yields every label, in the byte order of the keys.
func (s *Session) Labels(ctx context.Context) iter.Seq2[Label, error] {
	return streamRows[Label](ctx, s, queries.Labels)
}

// LabelsOf returns the labels of those keys that have one, with one query.
func (s *Session) LabelsOf(ctx context.Context, keys []string) (map[string]string, error) {
	if err := validateQuestion(0, keys...); err != nil {
		return nil, err
	}
	var l Label
	labels := map[string]string{}
	err := store.ForEach(ctx, s.db, queries.LabelsOf, []any{keys}, []any{&l.Vertex, &l.Label}, func() error {
		labels[l.Vertex] = l.Label
		return nil
	})
	return labels, err
}
