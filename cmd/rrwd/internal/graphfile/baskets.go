package graphfile

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/rrwd/rrwd"
)

// Baskets opens a file of baskets: one item a row, a list of items a row, or a column for each item.
func Baskets(r io.Reader, opts Options) (*Reader[rrwd.BasketItem], error) {
	return openReader(r, opts, openBaskets)
}

// The order of the roles in a table of baskets.
const (
	basketValue = iota
	itemValue
	timeValue
	basketWeightValue
	labelValue
)

const listStems = "items products skus articles pages tags hashtags itemlist productlist itemids productids"

func basketRoles(opts Options) []role {
	endings := []string{"id", "no", "number", "code", "key", "", "name", "description"}
	const orders, visits, people = "basket order invoice transaction receipt cart bill", "session visit trip playlist photo post", "user customer member"
	var inLists []string // as in line_items.sku
	for _, name := range usualNames("product sku item variant", "id", "") {
		inLists = append(inLists, usualNames("lineitems items products lines", name)...)
	}
	return []role{
		basketValue: {
			flag: "basket", choice: opts.Basket, suits: suitsBasket,
			names: usualNames(orders+" "+visits+" "+people, endings...), rivals: []string{orders, visits},
		},
		itemValue: {
			flag: "item", choice: opts.Item, suits: suitsItem, many: true, rivals: []string{"product page movie track book", "item sku"},
			names: slices.Concat(usualNames(itemStems, endings...), []string{"lineitemsku", "lineitemname"}, inLists, usualNames(listStems, "")),
		},
		timeValue: timeRole(opts),
		// No name is taken for a weight, since a shop's "weight" is in grams.
		basketWeightValue: {flag: "weight", choice: opts.Weight, optional: true},
	}
}

func openBaskets(in *input, opts Options) (parser[rrwd.BasketItem], error) {
	roles := basketRoles(opts)
	if opts.Label != "" {
		roles = append(roles, role{flag: "label", choice: opts.Label, optional: true, many: true})
	}
	t, err := newTable(in, basketsKind, roles, opts)
	switch {
	case err != nil:
		return nil, err
	case opts.Wide:
		return t.openWideBaskets()
	case t.hasObjects() && opts.Matrix:
		return nil, errNoMatrix
	case t.hasObjects():
		err = t.openObjects()
	default:
		s := t.bestSample()
		if t.isOneHot(s) {
			return t.openOneHot(s)
		}
		err = t.openDelimited(s)
	}
	if err != nil {
		return nil, err
	}
	return t.longBaskets()
}

// longBaskets reads rows that name their basket, and one item or a list of them.
func (t *table) longBaskets() (parser[rrwd.BasketItem], error) {
	in, opts := t.in, t.opts
	if opts.Label == "" {
		t.addLabelColumn()
	}
	separator, err := t.itemSeparator()
	if err != nil {
		return nil, err
	}
	// A row with a list of items is a basket itself, even if it also names a customer.
	basket, id := t.places[basketValue], slices.Index(t.names, "id")
	if opts.Basket == "" && slices.Contains(t.free(), id) && t.tellsApart(id, basket, false) &&
		(separator != "" || slices.ContainsFunc(t.column(t.places[itemValue]), isList)) {
		return nil, t.askWhich(role{flag: "basket"}, id, basket)
	}
	in.itemNames = itemNames{}
	weights := newWeights(in, opts, t.ahead(basketWeightValue))
	times, err := t.times(timeValue)
	return func(emit func(rrwd.BasketItem) error) error {
		defer in.itemNames.summarize(&in.Summary, opts.Label != "")
		var (
			keys, labels []string
			items        []rrwd.BasketItem
			pairs        pairWatch
		)
		err := t.each(func(values []string) (err error) {
			item := rrwd.BasketItem{Basket: values[basketValue]}
			if item.At, err = times.parse(values[timeValue]); err != nil {
				return err
			}
			if item.Weight, err = weights.parseWhole(values[basketWeightValue]); err != nil {
				return err
			}
			if isMissing(item.Basket) {
				return fmt.Errorf("the basket is %q, which stands for a missing value", item.Basket)
			}
			keys, items = splitList(keys[:0], values[itemValue], separator), items[:0]
			for _, item.Item = range keys {
				items = append(items, item)
			}
			if err := errors.Join(checkUnrounded(item.Basket), checkUnrounded(item.Item)); err != nil {
				return err
			}
			if err := emitAll(emit, items); err != nil {
				return err
			}
			labels = splitList(labels[:0], values[labelValue], "")
			for i, item := range items {
				if pairs.add(item); len(labels) == len(items) {
					in.itemNames.add(item.Item, labels[i])
				}
			}
			return nil
		})
		if err != nil || pairs.found {
			return err
		}
		return t.askAboutLoneItems(len(pairs.items))
	}, err
}

// itemSeparator returns what parts the items of one cell, or "" if a cell is one item.
func (t *table) itemSeparator() (string, error) {
	cells, name := t.column(t.places[itemValue]), cellAt(t.names, t.places[itemValue])
	switch edits := splits(cells); {
	case t.opts.Split != "":
		return strings.TrimPrefix(t.opts.Split, NoColumn), nil
	case all(cells, isBracketed) && (len(edits) > 0 || strings.HasPrefix(cells[0], `["`)):
		return ",", nil
	case len(edits) > 0 && slices.Contains(strings.Fields(listStems), simplify(name)):
		return "", ask(fmt.Errorf("a cell of %.40q may hold several items; say what parts them with --split, or say --split none", name), edits...)
	}
	return "", nil
}

// askAboutLoneItems refuses baskets that give no edge, unless the file is too short to tell or the user
// has named both columns. A trial must earn its columns.
func (t *table) askAboutLoneItems(baskets int) error {
	const enough = 20
	asked, edits := t.in.asked.Options, splits(t.column(t.places[itemValue]))
	if t.opts.Split != "" || all(t.column(t.places[itemValue]), isBracketed) {
		edits = nil
	}
	proposed := t.opts.Basket != asked.Basket || t.opts.Item != asked.Item
	named := asked.Basket != "" && asked.Item != ""
	if baskets < 2 || !proposed && edits == nil && (named || baskets < enough) {
		return nil
	}
	t.in.row = 0
	return ask(errors.New("no basket has two items, so there would be no edge; see --split and --matrix, or load it anyway with --basket, --item and --split none"), edits...)
}

// maxWatched bounds the keys that a check of the whole file remembers.
const maxWatched = 1 << 20

var watchSeed = maphash.MakeSeed()

// A pairWatch looks for a basket with two items. It gives a huge file the benefit of the doubt.
type pairWatch struct {
	items map[uint64]uint64
	found bool
}

func (w *pairWatch) add(row rrwd.BasketItem) {
	if w.found {
		return
	}
	if w.items == nil {
		w.items = map[uint64]uint64{}
	}
	basket, item := maphash.String(watchSeed, row.Basket), maphash.String(watchSeed, row.Item)
	earlier, seen := w.items[basket]
	w.items[basket], w.found = item, seen && earlier != item || len(w.items) == maxWatched
}

var roundedNumber = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)

// checkUnrounded refuses a long number that a spreadsheet has cut to a few digits, which joins different keys.
func checkUnrounded(key string) error {
	if len(key) > 4 && key[len(key)-3] == '+' && roundedNumber.MatchString(key) {
		return fmt.Errorf("a spreadsheet has rounded the key %q; export that column as text", key)
	}
	return nil
}

// parseWhole returns the weight of a basket in a cell: 0 if it is empty.
func (w *weights) parseWhole(cell string) (int, error) {
	if cell == "" {
		return 0, nil
	}
	weight, err := w.parse(cell)
	if err == nil && (weight < 1 || weight > 1e6 || weight != math.Trunc(weight)) {
		err = fmt.Errorf("weight %.40q is not a whole number from 1 to a million", cell)
	}
	return int(weight), err
}
