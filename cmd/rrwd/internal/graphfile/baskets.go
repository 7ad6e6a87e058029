package graphfile

import (
	"errors"
	"fmt"
	"io"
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
			rivals: []string{orders, visits},
			names:  slices.Concat(usualNames("basket order", endings...), []string{"name"}, usualNames(orders+" "+visits+" "+people, endings...)),
			beside: map[string]string{"name": "lineitemname"}, // Shopify's number of an order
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
	if other := t.freeNamed(itemValue); opts.Item == "" && t.numbersLines() && len(other) > 0 {
		return nil, t.askWhich(t.roles[itemValue], t.places[itemValue], other[0])
	}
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
	in.itemLabels = itemLabels{}
	weights := newWeights(in, opts, t.ahead(basketWeightValue))
	times, err := t.times(timeValue)
	return func(emit func(rrwd.BasketItem) error) error {
		defer in.itemLabels.summarize(&in.Summary, opts.Label != "")
		var (
			keys, labels []string
			items        []rrwd.BasketItem
			watch        = basketWatch{items: map[uint64]uint64{}}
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
			if values[itemValue] == "" && values[labelValue] != "" { // Shops give codes to only some of their products.
				return badRow(errors.New("the item is empty"), func(a *Answer) { a.Options.Item, a.Options.Label = t.reference(t.places[labelValue]), "" })
			}
			if err := emitAll(emit, items); err != nil {
				return err
			}
			labels = splitList(labels[:0], values[labelValue], "")
			for i, item := range items {
				if watch.add(item); len(labels) == len(items) {
					in.itemLabels.add(item.Item, labels[i])
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		return t.checkBaskets(watch)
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

var roundedNumber = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)

// checkUnrounded refuses a long number that a spreadsheet has cut to a few digits, which joins different keys.
func checkUnrounded(key string) error {
	if len(key) > 4 && key[len(key)-3] == '+' && roundedNumber.MatchString(key) {
		return fmt.Errorf("a spreadsheet has rounded the key %q; export that column as text", key)
	}
	return nil
}
