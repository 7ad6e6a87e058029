package e2e_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rrw"
)

// Go writes the packed rows and the views read them, so each format stands twice.
func TestSQLReadsWhatGoPacks(t *testing.T) {
	t.Parallel()
	shared := newGraph(t)
	rapid.Check(t, func(t *rapid.T) {
		g, ids := graph{shared.Client, t}, rapid.SliceOfN(rapid.Uint64(), 1, 5).Draw(t, "ids")
		number := func(most int) int { return rapid.IntRange(0, most).Draw(t, "number") }
		requireRows := func(call string, row []byte, want []string) {
			require.Equal(t, want, column[string](g, "SELECT found::text FROM rrwd."+call+" AS found", row), call)
		}

		var edges []rrw.Neighbour
		var visits []rrw.Visit
		var members []rrw.Member
		var paths []rrw.Path
		var changes []byte
		var wantWeights []float64
		var wantEnds, wantVisits, wantMembers, wantWalks, wantChanges []string
		for i, id := range ids {
			weight := rapid.Float64Range(math.SmallestNonzeroFloat64, math.MaxFloat64).Draw(t, "weight")
			edges = append(edges, rrw.Neighbour{ID: id, Weight: weight})
			wantEnds, wantWeights = append(wantEnds, fmt.Sprint(int64(id))), append(wantWeights, weight)

			visit := rrw.Visit{Walk: rrw.Walk{Start: id, Number: uint16(number(999))}, Origin: rrw.Origin(number(1<<rrw.OriginBits - 1))}
			visits, wantVisits = append(visits, visit), append(wantVisits, fmt.Sprintf("(%d,%d)", int64(id), visit.Number))

			member := rrw.Member{ID: id, Walks: [rrw.Levels]int32{4: 1, 6: int32(1 + number(100_000)), 8: int32(number(1))}}
			members, wantMembers = append(members, member), append(wantMembers, fmt.Sprintf("(%d,%d,%d)", int64(id), member.Level(), member.Support(5)))

			paths, wantWalks = append(paths, rrw.Path{1, id, 7}), append(wantWalks, fmt.Sprintf(`(%d,"{%d,7}")`, i, int64(id)))

			joined := codec.MemberState{Level: number(9), Support: 1 + number(100_000)}
			changes = codec.PackChange(changes, codec.Change{Member: id, New: joined})
			wantChanges = append(wantChanges, fmt.Sprintf("(%d,,%d,,%d)", int64(id), joined.Level, joined.Support))
		}

		arc := codec.PackArc(nil, edges, make([]rrw.Tier, number(3)))
		require.Equal(t, wantEnds, column[string](g, "SELECT neighbour::text FROM rrwd.unpack_edges($1)", arc))
		require.Equal(t, wantWeights, column[float64](g, "SELECT weight FROM rrwd.unpack_edges($1)", arc))
		requireRows("unpack_visits($1)", codec.PackVisits(codec.PackPartCount(nil, 1), visits), wantVisits)
		requireRows("unpack_members($1, 5)", codec.PackMembers(codec.PackPartCount(nil, 1), members, 4), wantMembers)
		requireRows("unpack_walks($1)", codec.PackWalks(nil, paths), wantWalks)
		requireRows("unpack_changes($1)", changes, wantChanges)

		at := rapid.Int64().Draw(t, "time")
		require.Equal(t, at, value[int64](g, "SELECT rrwd.int8_at($1, 0, 8)", codec.PackBasket(nil, codec.Basket{At: at, Weight: 1, Items: ids})))
	})
}
