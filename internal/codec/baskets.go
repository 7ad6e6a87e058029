package codec

import "github.com/rrwd/rrwd/rrw"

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
