package bench

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

const (
	neighboursKept = 200
	easeItems      = 5000 // EASE inverts a dense matrix, so it gets only the best sellers.
)

// peers yields each classic recommender under its name, once for each of its settings.
func (s *shop) peers() iter.Seq2[string, recommender] {
	return func(yield func(string, recommender) bool) {
		more := yield("counts", s.counts())
		for _, alpha := range []float64{0.5, 0.8, 1} {
			more = more && yield("item-kNN", s.byNeighbours(alpha, 0, 1-alpha, neighboursKept))
		}
		for _, alpha := range []float64{0.3, 0.7, 1} {
			for _, beta := range []float64{0, 0.2, 0.5} {
				more = more && yield("RP3beta", s.byNeighbours(alpha, alpha, beta, neighboursKept))
			}
		}
		for _, ridge := range []float64{30, 200, 1000} {
			more = more && yield("EASE", s.ease(ridge))
		}
		for _, k := range []int{100, 500} {
			more = more && yield("session-kNN", s.sessionKNN(k))
		}
	}
}

// counts ranks by the number of baskets shared with each item of the cart.
func (s *shop) counts() recommender { return s.byNeighbours(0, 0, 0, len(s.keys)) }

// byNeighbours adds up the nearest neighbours of a cart's items. A basket that two items share counts for
// 1 over the product of three powers: of the asked item's sales, its own size, and the other item's sales.
func (s *shop) byNeighbours(askedPower, sizePower, otherPower float64, keep int) recommender {
	asked, size, other := discounts(s.holders, askedPower), discounts(s.baskets, sizePower), discounts(s.holders, otherPower)
	votes, neighbours := newTally(len(s.keys)), make([][]vote, len(s.keys))
	for item, holders := range s.holders {
		for _, b := range holders {
			for _, companion := range s.baskets[b] {
				votes.add(companion, asked[item]*size[b]*other[companion])
			}
		}
		neighbours[item] = votes.take(keep, item)
	}
	return func(cart []int) []int {
		for _, item := range cart {
			for _, v := range neighbours[item] {
				votes.add(v.number, v.points)
			}
		}
		return votes.shelf(cart)
	}
}

// sessionKNN lets the k baskets that are most like the cart, by cosine, vote for their items.
func (s *shop) sessionKNN(k int) recommender {
	size, alike, votes := discounts(s.baskets, 0.5), newTally(len(s.baskets)), newTally(len(s.keys))
	return func(cart []int) []int {
		for _, item := range cart {
			for _, b := range s.holders[item] {
				alike.add(b, size[b])
			}
		}
		for _, v := range alike.take(k) {
			for _, item := range s.baskets[v.number] {
				votes.add(item, v.points)
			}
		}
		return votes.shelf(cart)
	}
}

// ease predicts each item from all others by ridge regression, which one inverse of the counts solves.
func (s *shop) ease(ridge float64) recommender {
	items, rows := s.bestsellers(easeItems), slices.Repeat([]int{-1}, len(s.keys))
	for row, item := range items {
		rows[item] = row
	}
	matrix := mat.NewSymDense(len(items), nil)
	for row, item := range items {
		matrix.SetSym(row, row, ridge)
		for _, b := range s.holders[item] {
			for _, companion := range s.baskets[b] {
				if column := rows[companion]; column >= row {
					matrix.SetSym(row, column, matrix.At(row, column)+1)
				}
			}
		}
	}
	// The ridge makes the matrix positive definite, so inverting it in place cannot fail.
	factor, _ := lapack64.Potrf(matrix.RawSymmetric())
	lapack64.Potri(factor)

	votes := newTally(len(s.keys))
	return func(cart []int) []int {
		for _, asked := range cart {
			if row := rows[asked]; row >= 0 {
				for column, item := range items {
					votes.add(item, -matrix.At(row, column)/matrix.At(column, column))
				}
			}
		}
		return votes.shelf(cart)
	}
}

// discounts returns 1 over a power of each list's length.
func discounts(lists [][]int, power float64) []float64 {
	factors := make([]float64, len(lists))
	for i, list := range lists {
		factors[i] = math.Pow(float64(len(list)), -power)
	}
	return factors
}

type vote struct {
	number int
	points float64
}

// compareVotes puts the best first. Of equals that is the higher number, which for baskets is the newer.
func compareVotes(a, b vote) int {
	return cmp.Or(cmp.Compare(b.points, a.points), cmp.Compare(b.number, a.number))
}

// A tally sums points for items or baskets. It lists those that have any, so that a few cost little.
type tally struct {
	points []float64
	voted  []int
}

func newTally(n int) *tally { return &tally{points: make([]float64, n)} }

func (t *tally) add(number int, points float64) {
	if t.points[number] == 0 {
		t.voted = append(t.voted, number)
	}
	t.points[number] += points
}

// take returns the n best in order, and empties the tally.
func (t *tally) take(n int, except ...int) (best []vote) {
	for _, number := range except {
		t.points[number] = 0
	}
	bar := vote{points: math.Inf(-1)}
	for _, number := range t.voted {
		if v := (vote{number, t.points[number]}); v.points != 0 && compareVotes(v, bar) < 0 {
			best = append(best, v)
		}
		if len(best) == 2*n { // Cutting as it goes spares sorting them all.
			slices.SortFunc(best, compareVotes)
			best, bar = best[:n], best[n-1]
		}
		t.points[number] = 0
	}
	t.voted = t.voted[:0]
	slices.SortFunc(best, compareVotes)
	return best[:min(n, len(best))]
}

func (t *tally) shelf(cart []int) (items []int) {
	for _, v := range t.take(suggestions, cart...) {
		items = append(items, v.number)
	}
	return items
}
