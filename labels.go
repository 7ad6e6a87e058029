package rrwd

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/rrwd/rrwd/internal/fault"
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

// Search returns up to n keys with their labels, best first, and the number of all that match. A key
// matches if each of the words begins a word of the key or its label, whatever the case and accents.
func (s *Session) Search(ctx context.Context, words string, n int) (matches []Label, total int, err error) {
	if err := fault.First(validateQuestion(n), validateKey("the text to search for", words)); err != nil {
		return nil, 0, err
	}
	var l Label
	matches = []Label{}
	// The total comes with each row, so one is read even if none is wanted.
	err = store.ForEach(ctx, s.db, queries.Search, []any{words, min(max(n, 1), math.MaxInt32)}, []any{&l.Vertex, &l.Label, &total}, func() error {
		matches = append(matches, l)
		return nil
	})
	return matches[:min(n, len(matches))], total, err
}

// Resolve returns the key that each name stands for. A name that is a key stands for itself, and so
// does one that is no label. A label may be in any case and spacing, but its exact spelling comes first.
// One that several keys share gives an [ErrInvalid] that lists them.
func (s *Session) Resolve(ctx context.Context, names []string) ([]string, error) {
	if err := validateQuestion(0, names...); err != nil {
		return nil, err
	}
	var name string
	var l Label
	exact, folded := map[string][]string{}, map[string][]string{}
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	err := store.ForEach(ctx, s.db, queries.LabelsLike, []any{distinct}, []any{&name, &l.Vertex, &l.Label}, func() error {
		if l.Label == name {
			exact[name] = append(exact[name], l.Vertex)
		} else if fold(l.Label) == fold(name) {
			folded[name] = append(folded[name], l.Vertex)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	keys := slices.Clone(names)
	for i, name := range names {
		found := exact[name]
		if found == nil {
			found = folded[name]
		}
		if len(found) > 1 {
			return nil, ambiguous(name, found)
		} else if len(found) == 1 {
			keys[i] = found[0]
		}
	}
	return keys, nil
}

// fold drops the differences that a person who types a label cannot see or does not care for.
func fold(label string) string {
	return strings.Join(strings.Fields(cases.Fold().String(norm.NFKC.String(label))), " ")
}

func ambiguous(label string, keys []string) error {
	const shown = 20
	list := strings.Trim(fmt.Sprintf("%q", keys[:min(len(keys), shown)]), "[]")
	if len(keys) > shown {
		list += " ..."
	}
	return fault.Invalid("%q is the label of %d keys; give one of them: %s", label, len(keys), list)
}
