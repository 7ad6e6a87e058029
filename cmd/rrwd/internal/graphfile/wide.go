package graphfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/rrwd/rrwd"
)

// isMissing reports whether a cell is how pandas, R or a database spells a missing value.
func isMissing(cell string) bool {
	switch cell {
	case "nan", "NaN", "NA", "<NA>", "None", "NULL", `\N`:
		return true
	}
	return false
}

// openWide opens a table whose rows are lists of keys. keys drops the cells of a row that are none.
func (t *table) openWide() (keys func(cells []string) []string, _ error) {
	opts := t.opts
	opts.Wide = t.kind == basketsKind // A basket may be one hashtag, but networkx begins its lists with "#name.py".
	s := bestSample(t.in, opts, sample.splitRows)
	header, unused, err := s.wideHeader(t.in, t.opts)
	if err != nil {
		return nil, err
	}
	// A data frame pads every row to the same length.
	padded := !slices.ContainsFunc(s.rows, func(row sampleRow) bool { return len(row.cells) != s.width })
	var kept []string
	return func(cells []string) []string {
		for padded && len(cells) > 1 && isMissing(cells[len(cells)-1]) {
			cells = cells[:len(cells)-1]
		}
		kept = kept[:0]
		for place, cell := range cells {
			if cell != "" && !unused[place] {
				kept = append(kept, cell)
			}
		}
		return kept
	}, t.openUnplaced(s, header)
}

// openAdjacencyList reads each row as a vertex and its neighbours.
func (t *table) openAdjacencyList() (parser[rrwd.Edge], error) {
	keys, err := t.openWide()
	return func(emit func(rrwd.Edge) error) error {
		var edges []rrwd.Edge
		return t.eachRow(func(cells []string) error {
			source := cells[0]
			cells[0] = ""
			if edges = edges[:0]; t.in.Delimiter == spaces {
				source = strings.TrimSuffix(source, ":")
			}
			for _, target := range keys(cells) {
				edges = append(edges, rrwd.Edge{Source: source, Target: target, Weight: 1})
			}
			if cells[0] = source; len(edges) == 0 {
				return edgeSink{in: t.in, emit: emit}.vertex(source)
			}
			return emitAll(emit, edges)
		})
	}, err
}

func (t *table) openWideBaskets() (parser[rrwd.BasketItem], error) {
	keys, err := t.openWide()
	if err != nil {
		return nil, err
	}
	basket, err := t.chosen(role{flag: "basket", choice: t.opts.Basket, optional: true})
	if err != nil {
		return nil, err
	}
	if t.opts.Basket == "" && len(t.in.Unused) == 0 && t.startsWithIDs() {
		return nil, ask(errors.New("the first column could name the baskets; say --basket 1, or --basket none if it holds items"),
			withColumn("basket", "1"))
	}
	return func(emit func(rrwd.BasketItem) error) error {
		var items []rrwd.BasketItem
		return t.eachNumbered(func(id string, cells []string) error {
			if items = items[:0]; basket >= 0 {
				id, cells = cellAt(cells, basket), slices.Clone(cells)
				if basket < len(cells) {
					cells[basket] = ""
				}
			}
			for _, item := range keys(cells) {
				items = append(items, rrwd.BasketItem{Basket: id, Item: item})
			}
			return emitAll(emit, items)
		})
	}, nil
}

// startsWithIDs reports whether the rows are numbered, as in T1, T2 and T3, and their items are not.
func (t *table) startsWithIDs() bool {
	ids, items := t.column(0), t.column(1)
	return len(ids) > 2 && distinct(ids) == len(ids) && all(ids, func(id string) bool { return numberedAlike(id, ids[0]) }) &&
		all(items, func(item string) bool { return !numberedAlike(item, ids[0]) })
}

// splitRows scores a delimiter for rows of any length. Names of items are full
// of spaces, which therefore count for little.
func (s sample) splitRows() (score int) {
	for _, row := range s.rows {
		if len(row.cells) > 1 {
			score += 10
		}
	}
	if s.delimiter == spaces {
		return score / 20
	}
	return score
}
