package graphfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rrwd/rrwd"
)

// marks say whether a basket has the item of their column.
var marks = map[string]bool{
	"1": true, "1.0": true, "true": true, "t": true, "yes": true, "y": true, "x": true,
	"0": false, "0.0": false, "false": false, "f": false, "no": false, "n": false, "?": false, "": false,
}

func isMark(cell string) bool {
	_, known := marks[strings.ToLower(cell)]
	return known
}

// oneHotColumns returns the places of the basket and the time in a table that has a column for each
// item, and whether all its other cells are marks.
func (t *table) oneHotColumns(s sample) (basket, at int, marked bool, err error) {
	probe := &table{names: s.rows[0].cells, sample: s.rows[1:], width: len(s.rows[0].cells)}
	if basket, err = probe.chosen(role{flag: "basket", choice: t.opts.Basket, optional: true, names: t.roles[basketValue].names}); err != nil {
		return 0, 0, false, err
	}
	if at, err = probe.chosen(t.roles[timeValue]); err != nil {
		return 0, 0, false, err
	}
	// A product may have a usual name, such as "cart" or "date".
	holdsMarks := func(place int) bool {
		return all(probe.column(place), isMark) && distinct(probe.column(place)) < max(len(probe.sample), 3)
	}
	if t.opts.Basket == "" && holdsMarks(basket) && basket > 0 {
		basket = -1
	}
	if t.opts.Time == "" && holdsMarks(at) {
		at = -1
	}
	ids := probe.column(0)
	if t.opts.Basket == "" && basket < 0 && at != 0 && len(ids) > 0 && (probe.names[0] == "" || !all(ids, isMark) && distinct(ids) == len(ids)) {
		basket = 0
	}
	items := 0
	for place, name := range probe.names {
		if cells := probe.column(place); place != basket && place != at && len(cells) > 0 {
			if items++; isMark(name) && isDigits(name) || !all(cells, isMark) {
				return basket, at, false, nil
			}
		}
	}
	ids = probe.column(basket)
	return basket, at, items > 1 && distinct(ids) == len(ids), nil
}

// isOneHot reports whether the user says so, or each row is a basket of its own and holds only marks.
func (t *table) isOneHot(s sample) bool {
	if t.opts.Matrix || t.opts.Item != "" || t.opts.NoHeader || len(s.rows) < 2 || len(s.rows[0].cells) == 0 || s.namedHeader(t.roles) > 0 {
		return t.opts.Matrix
	}
	_, _, marked, _ := t.oneHotColumns(s)
	return marked
}

func (t *table) openOneHot(s sample) (parser[rrwd.BasketItem], error) {
	if len(s.rows) == 0 || len(s.rows[0].cells) == 0 || t.opts.NoHeader {
		return nil, errors.New("a matrix of baskets needs a header that names the items")
	}
	basket, at, _, err := t.oneHotColumns(s)
	if err != nil {
		return nil, err
	}
	if err := t.openUnplaced(s, 0); err != nil {
		return nil, err
	}
	t.width, t.places = len(t.names), []int{at}
	isIndex := basket == 0 && t.opts.Basket == "" && counts(t.column(0)) && t.names[0] == "" // Every file has a row 1.
	for i, place := range []int{basket, at} {
		if place >= 0 && (i > 0 || !isIndex) {
			t.in.Columns = append(t.in.Columns, Column{[]string{"basket", "time"}[i], t.names[place], place + 1})
		}
	}
	times, err := newTimes(t.opts, t.ahead(0))
	return func(emit func(rrwd.BasketItem) error) error {
		var items []rrwd.BasketItem
		return t.eachNumbered(func(id string, cells []string) error {
			when, err := times.parse(cellAt(cells, at))
			if err != nil {
				return err
			}
			if items = items[:0]; basket >= 0 && !isIndex {
				id = cellAt(cells, basket)
			}
			for place, cell := range cells[:min(len(cells), t.width)] {
				has, known := marks[strings.ToLower(cell)]
				if place == basket || place == at || isMissing(cell) {
					continue
				}
				if !known && !isNumber(cell) {
					return fmt.Errorf("%.40q under %.40q is neither a number, true nor false", cell, t.names[place])
				}
				if has || !known && cell[0] != '-' && slices.ContainsFunc([]byte(cell), func(c byte) bool { return '1' <= c && c <= '9' }) {
					items = append(items, rrwd.BasketItem{Basket: id, Item: t.names[place], At: when})
				}
			}
			return emitAll(emit, items)
		})
	}, err
}
