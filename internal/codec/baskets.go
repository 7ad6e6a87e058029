package codec

import (
	"github.com/rrwd/rrwd/rank"
	"github.com/rrwd/rrwd/rrw"
)

// A Basket is the items of one order, visit or post, sorted by id.
type Basket struct {
	At     int64 // in microseconds since 1970
	Weight int32 // 0 means that there is no such basket
	Items  []rrw.ID
}

// PackBasket writes
//
//	time (8) | weight (4) | for each item: its id (8)
func PackBasket(data []byte, basket Basket) []byte {
	data = bigEndian.AppendUint64(data, uint64(basket.At))
	return PackIDs(bigEndian.AppendUint32(data, uint32(basket.Weight)), basket.Items)
}

// UnpackBasket reads what [PackBasket] wrote.
func UnpackBasket(items []rrw.ID, data []byte) (basket Basket, ok bool) {
	const headerBytes = 12
	if len(data) < headerBytes {
		return Basket{}, false
	}
	basket.At, basket.Weight = int64(bigEndian.Uint64(data)), int32(bigEndian.Uint32(data[8:]))
	basket.Items, ok = UnpackIDs(items, data[headerBytes:])
	return basket, ok
}

// PackSales writes for each basket that holds an item
//
//	the hash of its id (8) | its time (8)
func PackSales(data []byte, sales []rank.Sale) []byte {
	for _, sale := range sales {
		data = bigEndian.AppendUint64(bigEndian.AppendUint64(data, sale.Basket), uint64(sale.At))
	}
	return data
}

// UnpackSales reads what [PackSales] wrote.
func UnpackSales(sales []rank.Sale, data []byte) (_ []rank.Sale, ok bool) {
	const saleBytes = 16
	for ; len(data) >= saleBytes; data = data[saleBytes:] {
		sales = append(sales, rank.Sale{Basket: bigEndian.Uint64(data), At: int64(bigEndian.Uint64(data[idBytes:]))})
	}
	return sales, len(data) == 0
}
