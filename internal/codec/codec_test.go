package codec_test

import (
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rank"
	"github.com/rrwd/rrwd/rrw"
)

// requireBytes compares a row with hexadecimal digits, in which spaces part the fields. The digits
// are the stored format, so they never change.
func requireBytes(t *testing.T, want string, row []byte) {
	t.Helper()
	require.Equal(t, strings.ReplaceAll(want, " ", ""), hex.EncodeToString(row))
}

// requireUnpacks checks that a row gives a value back, and that it is refused without its last byte.
func requireUnpacks[T any](t *testing.T, want T, row []byte, unpack func([]byte) (T, bool)) {
	t.Helper()
	got, ok := unpack(row)
	require.True(t, ok)
	require.Equal(t, want, got)
	_, ok = unpack(row[:len(row)-1])
	require.False(t, ok)
}

func TestArc(t *testing.T) {
	edges := []rrw.Neighbour{{ID: 1, Weight: 2}, {ID: math.MaxUint64, Weight: 3}}
	tiers := []rrw.Tier{{Arcs: make([][]rrw.Neighbour, 5)}, {Above: 1.5, Arcs: [][]rrw.Neighbour{edges}}}
	row := codec.PackArc(nil, edges, tiers)
	requireBytes(t, "02 01 00000005 3ff8000000000000 0000000000000001 4000 ffffffffffffffff 4008", row)
	requireUnpacks(t, tiers, row, codec.UnpackTiers)
	assert.Equal(t, 2, codec.ArcLength(row))

	for _, weight := range []float64{math.SmallestNonzeroFloat64, 0.1, 1, 1e6, math.MaxFloat64} {
		edges[0].Weight = weight
		requireUnpacks(t, edges, codec.PackArc(nil, edges, nil), func(row []byte) ([]rrw.Neighbour, bool) { return codec.UnpackArc(nil, row) })
	}
}

func TestArcParts(t *testing.T) {
	var parts []int32
	for _, arc := range []rrw.Arc{{Tier: 2}, {Tier: 0}, {Tier: 0, Index: 7}, {Tier: 1, Index: 7}} {
		parts = append(parts, codec.ArcPart(arc, 3))
	}
	assert.Equal(t, []int32{0, 1, 8, -0x1000007}, parts)
}

func TestWalks(t *testing.T) {
	paths := []rrw.Path{{9, 1, 2}, {9, 3}}
	row := codec.PackWalks(nil, paths)
	requireBytes(t, "0002 0002 0003 0000000000000001 0000000000000002 0000000000000003", row)
	requireUnpacks(t, paths, row, func(row []byte) ([]rrw.Path, bool) {
		read := make([]rrw.Path, 2)
		return read, codec.UnpackWalks(read, 9, row)
	})
	row[3] = 4
	assert.False(t, codec.UnpackWalks(make([]rrw.Path, 2), 9, row), "the first walk ends after the last")
}

func TestVisits(t *testing.T) {
	visits := []rrw.Visit{{Walk: rrw.Walk{Start: 7, Number: 999}, Origin: 1<<rrw.OriginBits - 1}}
	row := codec.PackVisits(codec.PackPartCount(nil, 3), visits)
	requireBytes(t, "00000003 0000000000000007 f9ffffff", row)
	parts, entries, ok := codec.UnpackPartCount(row)
	require.True(t, ok)
	assert.Equal(t, 3, parts)
	requireUnpacks(t, visits, entries, func(row []byte) ([]rrw.Visit, bool) { return codec.UnpackVisits(nil, row) })
}

func TestMembers(t *testing.T) {
	members := []rrw.Member{{ID: 5, Walks: [rrw.Levels]int32{7: 2, 8: 1}}}
	requireBytes(t, "01 07 0000000000000005 08 03 01 00", codec.PackMembers(nil, members, 7))
	for _, walks := range []int32{254, 255, 65534, 65535, math.MaxInt32 - 1} { // with one more, at each limit of a width
		members[0].Walks[7] = walks
		requireUnpacks(t, members, codec.PackMembers(nil, members, 7), func(row []byte) ([]rrw.Member, bool) { return codec.UnpackMembers(nil, row) })
	}
}

func TestBasket(t *testing.T) {
	basket := codec.Basket{At: -1, Weight: 3, Items: []rrw.ID{4}}
	row := codec.PackBasket(nil, basket)
	requireBytes(t, "ffffffffffffffff 00000003 0000000000000004", row)
	requireUnpacks(t, basket, row, func(row []byte) (codec.Basket, bool) { return codec.UnpackBasket(nil, row) })
}

func TestSales(t *testing.T) {
	sales := []rank.Sale{{Basket: 4, At: rank.Alone}}
	row := codec.PackSales(nil, sales)
	requireBytes(t, "0000000000000004 8000000000000000", row)
	requireUnpacks(t, sales, row, func(row []byte) ([]rank.Sale, bool) { return codec.UnpackSales(nil, row) })
}

func TestPopularity(t *testing.T) {
	row := codec.PackPopularity(nil, -2)
	requireBytes(t, "fffe", row)
	requireUnpacks(t, -2, row, codec.UnpackPopularity)
}

func TestFeed(t *testing.T) {
	joined := codec.Change{Member: 6, New: codec.MemberState{Level: 0, Support: 300}}
	row := codec.PackChange(nil, joined)
	requireBytes(t, "0000000000000006 ff 00000000 00 0000012c", row)
	assert.Equal(t, []codec.Change{joined, joined}, slices.Collect(codec.Changes(codec.PackChange(row, joined))))

	row = codec.PackGains(codec.PackGains(nil, 1, 2), 3, 4)
	requireBytes(t, "0000000000000001 00000002 0000000000000003 00000004", row)
	assert.Equal(t, map[rrw.ID]int{1: 2, 3: 4}, maps.Collect(codec.Gains(row)))
}
