package graphfile

import (
	"io"
	"slices"
	"strings"

	"github.com/rrwd/rrwd"
)

const itemStems = "product item sku stock article page url tag hashtag movie track song book"

// labelNames are the usual names of a column of labels. Those that say whose name it is come first.
var labelNames = slices.Concat([]string{"label"}, usualNames(itemStems+" lineitem", "label", "name", "title"),
	[]string{"name", "title"}, usualNames(itemStems, "description"), []string{"description"})

// Labels opens a file with a key and its label in each row. It passes over a row without a label,
// so that an empty column cannot erase what is stored.
func Labels(r io.Reader, opts Options) (*Reader[rrwd.Label], error) {
	return openReader(r, opts, openLabels)
}

func labelRoles(opts Options) []role {
	return []role{
		{flag: "key", choice: opts.Key, suits: suitsAuthor, names: slices.Concat([]string{"vertex", "key"}, usualNames(itemStems+" node", "id"), []string{"id"},
			usualNames(itemStems, "no", "number", "code", "key"), usualNames("sku code node "+itemStems, ""))},
		{flag: "label", choice: opts.Label, suits: suitsText, names: slices.Concat(labelNames, usualNames(itemStems, ""))},
	}
}

func openLabels(in *input, opts Options) (parser[rrwd.Label], error) {
	t, err := openTable(in, labelsKind, labelRoles(opts), opts)
	if err != nil {
		return nil, err
	}
	return func(emit func(rrwd.Label) error) error {
		return t.each(func(values []string) error {
			if strings.TrimSpace(values[1]) == "" {
				return nil
			}
			err := emit(rrwd.Label{Vertex: values[0], Label: values[1]})
			if err == nil {
				in.Labels++
			}
			return err
		})
	}, nil
}
