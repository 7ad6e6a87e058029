package rrwd

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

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
