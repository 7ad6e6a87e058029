package bench

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

// spelled makes a basket of each word, with an item for each letter.
func spelled(words string) (baskets []basket) {
	for word := range strings.FieldsSeq(words) {
		baskets = append(baskets, basket{items: strings.Split(word, "")})
	}
	return baskets
}

func TestBasketsKeepFileOrderAndLoseRepeats(t *testing.T) {
	baskets, err := groupBaskets(func(yield func(rrwd.BasketItem, error) bool) {
		for _, row := range [][2]string{{"9", "y"}, {"5", "x"}, {"1", "c"}, {"5", "x"}, {"1", "b"}, {"9", "x"}, {"1", "a"}} {
			yield(rrwd.BasketItem{Basket: row[0], Item: row[1]}, nil)
		}
	})
	require.NoError(t, err)
	require.Equal(t, spelled("xy abc"), baskets)
}

func TestHoldOutTakesTheNewestOrEveryTenth(t *testing.T) {
	baskets := spelled("ab cd cd cd cd cd cd cd cd ef")
	learnt, heldOut, err := holdOut(baskets)
	require.NoError(t, err)
	assert.Equal(t, [][]basket{baskets[:9], baskets[9:]}, [][]basket{learnt, heldOut})

	for i := range baskets {
		baskets[i].at = time.Unix(int64(100-i), 0)
	}
	_, heldOut, err = holdOut(baskets)
	require.NoError(t, err)
	assert.Equal(t, baskets[:1], heldOut)
}

func TestTasksAskWithKnownItemsOfOneBasket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s := newShop(spelled("ar "+strings.Repeat("ab ", rareSales+1)), random)
	assert.Empty(t, s.drawTasks(spelled("az"), random))
	assert.Len(t, s.drawTasks(spelled("abr"), random), 2)

	tasks := s.drawTasks(spelled(strings.Repeat("abrz ", minRareLines)), random)
	for i, want := range []string{`^(a>[br]|b>[ar]|r>[ab])$`, `^r>[ab]$`, `^((br|rb)>a|(ar|ra)>b|(ab|ba)>r)$`} {
		for _, q := range tasks[i].questions[:100] {
			require.Regexp(t, want, strings.Join(s.keysOf(q.cart), "")+">"+s.keys[q.hidden])
		}
	}
}

func TestPeersAndScores(t *testing.T) {
	// Item a sells 5 times: 3 times with b, which sells 12 times, and twice with c, which sells with nothing else.
	s := newShop(spelled("ab ab ab ac ac "+strings.Repeat("bd ", 9)), rand.New(rand.NewPCG(1, 1)))
	a, b, c, d := s.numbers["a"], s.numbers["b"], s.numbers["c"], s.numbers["d"]
	assert.Equal(t, []int{b, c}, s.counts()([]int{a}))
	assert.Equal(t, []int{d, c}, s.counts()([]int{a, b}))
	assert.Equal(t, []int{c, b}, s.byNeighbours(0.5, 0, 0.5, 2)([]int{a}), "by cosine, 2/√2 beats 3/√12")
	assert.Equal(t, []int{c}, s.byNeighbours(0.5, 0, 0.5, 1)([]int{a}))
	assert.Equal(t, []int{c}, s.sessionKNN(2)([]int{a}), "of equal baskets, the newest vote")
	assert.Equal(t, []int{b, c, d}, s.ease(1000)([]int{a}), "a large ridge leaves the counts, and d's weight is negative")

	second := 1 / math.Log2(3)
	questions := []question{{[]int{a}, b}, {[]int{a}, c}, {[]int{a}, d}}
	assert.InDelta(t, (1+second+0)/3, task{questions: questions}.ndcg(s.counts()), 1e-12)
	assert.InDelta(t, 2.0/6, s.bestsellerShare(s.counts()), 1e-12, "b is on the shelves of a and d")

	score := TaskScore{RRWD: 0.3}
	for _, p := range []PeerScore{{"x", 0.2}, {"y", 0.6}, {"y", 0.4}} {
		score.addPeer(p.Name, p.NDCG)
	}
	assert.Equal(t, TaskScore{RRWD: 0.3, Peers: []PeerScore{{"x", 0.2}, {"y", 0.6}}, OfBest: 0.5}, score)
}
