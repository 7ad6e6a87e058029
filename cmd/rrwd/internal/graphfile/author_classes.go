package graphfile

import (
	"fmt"
	"io"
)

// AuthorClasses reads a table of authors and their classes, to judge crowds by.
func AuthorClasses(r io.Reader) (map[string]string, error) {
	in, err := open(r, Options{})
	if err != nil {
		return nil, err
	}
	t, err := openTable(in, labelsKind, []role{
		{flag: "author", names: append(messageRoles(Options{})[messageAuthor].names, "id")},
		{flag: "label", names: []string{"label", "class", "topic", "group"}},
	}, Options{})
	labels := map[string]string{}
	if err == nil {
		err = t.each(func(values []string) error {
			if known, found := labels[values[0]]; found && known != values[1] {
				return fmt.Errorf("%.40q has two labels", values[0])
			}
			labels[values[0]] = values[1]
			return nil
		})
	}
	if err != nil {
		return nil, in.locate(err)
	}
	return labels, nil
}
