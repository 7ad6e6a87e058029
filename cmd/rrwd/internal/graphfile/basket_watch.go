package graphfile

import (
	"errors"
	"hash/maphash"
	"slices"
	"strconv"

	"github.com/rrwd/rrwd"
)

// maxWatched bounds the keys that a check of the whole file remembers.
const maxWatched = 1 << 20

var watchSeed = maphash.MakeSeed()

// enoughBaskets is how many it takes to tell that a reading is absurd.
const enoughBaskets = 20

// A basketWatch looks for enough baskets, and one with two items. It gives a huge file the benefit of the doubt.
type basketWatch struct {
	items   map[uint64]uint64 // the last of each basket, as hashes
	hasPair bool
}

func (w *basketWatch) add(row rrwd.BasketItem) {
	if w.hasPair && len(w.items) >= enoughBaskets {
		return
	}
	basket, item := maphash.String(watchSeed, row.Basket), maphash.String(watchSeed, row.Item)
	earlier, seen := w.items[basket]
	w.items[basket], w.hasPair = item, w.hasPair || seen && earlier != item || len(w.items) == maxWatched
}

// checkBaskets refuses baskets that give no edge, unless the file is too short to tell or the user has
// named both columns. Columns that rrwd only proposes get no such benefit.
func (t *table) checkBaskets(w basketWatch) error {
	asked, baskets := t.in.asked.Options, len(w.items)
	if t.opts.Basket != asked.Basket && t.in.Rows >= enoughBaskets && baskets < min(t.in.Rows/10+2, enoughBaskets/2) {
		return errors.New("so few baskets are rather a status or a category")
	}
	if w.hasPair || baskets < 2 {
		return nil
	}
	var edits []edit
	if items := t.column(t.places[itemValue]); t.opts.Split == "" && !all(items, isBracketed) {
		edits = splits(items)
	}
	proposed := t.opts.Basket != asked.Basket || t.opts.Item != asked.Item
	if !proposed && edits == nil && (asked.Basket != "" && asked.Item != "" || baskets < enoughBaskets) {
		return nil
	}
	if hasRoles(t.names, t.roles) { // The names leave no doubt, but a customer's orders may make one basket.
		t.in.otherwise = func() []edit { return t.withEachColumn("basket", t.freeNamed(basketValue)) }
	}
	t.in.row = 0
	return ask(errors.New("no basket has two items, so there would be no edge; see --split and --matrix, or load it anyway with --basket, --item and --split none"), edits...)
}

// numbersLines reports whether the items count from 1 in each basket, as WooCommerce's "Item #" does.
func (t *table) numbersLines() bool {
	lines := map[string]int{}
	return !slices.ContainsFunc(t.sample, func(row sampleRow) bool {
		basket := cellAt(row.cells, t.places[basketValue])
		lines[basket]++
		return cellAt(row.cells, t.places[itemValue]) != strconv.Itoa(lines[basket])
	}) && len(lines) > 1
}
