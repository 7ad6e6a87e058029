package graphstore

import (
	"context"
	"slices"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rank"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A SaleEdit says that a basket now holds an item (+1), or no longer does (-1). With 0 it changes
// nothing, and only finds out whether the item is in any basket.
type SaleEdit struct {
	rank.Sale
	Change int8
	Gained bool // the basket did not hold the item before this update
}

var saleFormat = listFormat[rank.Sale, SaleEdit]{
	table:     Sales,
	place:     func(sale *rank.Sale) uint64 { return sale.Basket },
	editPlace: func(edit *SaleEdit) uint64 { return edit.Basket },
	pack:      codec.PackSales,
	unpack:    codec.UnpackSales,
	apply:     applySaleEdits,
}

func applySaleEdits(edited, sales []rank.Sale, edits []radix.Record[SaleEdit]) []rank.Sale {
	for basket, group := range radix.Groups(edits) {
		for len(sales) > 0 && sales[0].Basket < basket {
			edited, sales = append(edited, sales[0]), sales[1:]
		}
		// From here, edited holds the sales with this hash. There are several only if two baskets share it.
		here := len(edited)
		for len(sales) > 0 && sales[0].Basket == basket {
			edited, sales = append(edited, sales[0]), sales[1:]
		}
		for _, edit := range group {
			if edit.Value.Change > 0 {
				edited = append(edited, edit.Value.Sale)
			} else if i := slices.Index(edited[here:], edit.Value.Sale); edit.Value.Change < 0 && i >= 0 {
				edited = slices.Delete(edited, here+i, here+i+1)
			}
		}
	}
	return append(edited, sales...)
}

// WriteSales applies edits, keyed and sorted by item, and returns those of the items that no basket
// holds now. If the scope is a whole range, the edits replace all its lists.
func (t *Tables) WriteSales(ctx context.Context, scope Scope, edits []radix.Record[SaleEdit]) (inNoBasket []rrw.ID, err error) {
	format := saleFormat
	format.emptied = func(item rrw.ID) { inNoBasket = append(inNoBasket, item) }
	err = format.write(ctx, t, scope, edits)
	return inNoBasket, err
}

// EachItemSales calls use with all sales of each item of a scope, as this transaction has left
// them. It may change them, and they are valid until it returns.
func (t *Tables) EachItemSales(ctx context.Context, scope Scope, use func(item rrw.ID, sales []rank.Sale)) error {
	return saleFormat.each(ctx, t, scope, store.OwnWrites, use)
}
