package graphfile

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func TestRowSourceKeepsItsCells(t *testing.T) {
	want := [][]string{{"# a", "\"b\"\n\tc"}, {`d\n`, "e,f"}}
	for _, names := range [][]string{nil, {"left", "right"}} {
		in, err := open(strings.NewReader(""), Options{})
		if err != nil {
			t.Fatal(err)
		}
		rows := want
		in.readRows(rowSource{format: "sheet", names: names, next: func() (row []string, _ error) {
			if len(rows) == 0 {
				return nil, io.EOF
			}
			row, rows = rows[0], rows[1:]
			return row, nil
		}})
		table, err := openTable(in, edgesKind, edgeRoles(Options{}), Options{})
		if err != nil {
			t.Fatal(err)
		}
		var got [][]string
		err = table.each(func(values []string) error {
			got = append(got, slices.Clone(values[:2]))
			return nil
		})
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("with the names %q: got %q, %v", names, got, err)
		}
	}
}
