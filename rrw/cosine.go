package rrw

import "math"

// A Popularity stands for the total weight of a vertex: it is floor(4 * log2(total)). Because of the
// rounding, a change of one edge seldom changes the cosines of the vertex's other edges.
type Popularity int16

// eighthRoots holds 2^(-i/8). The constants are part of the stored format: math.Pow may differ in
// the last bit from one machine to the next.
var eighthRoots = [8]float64{
	1, 0x1.d5818dcfba487p-1, 0x1.ae89f995ad3adp-1, 0x1.8ace5422aa0dbp-1,
	0x1.6a09e667f3bcdp-1, 0x1.4bfdad5362a27p-1, 0x1.306fe0a31b715p-1, 0x1.172b83c7d517bp-1,
}

// PopularityOf adds up the edges of a vertex. It always starts afresh and goes in ring order, since
// a running total would depend on history.
func PopularityOf(rings ...Ring) Popularity {
	total := 0.0
	for _, ring := range rings {
		for _, edge := range ring.Edges {
			total += edge.Weight
		}
	}
	fraction, exponent := math.Frexp(min(total, math.MaxFloat64)) // 1/2 <= fraction < 1
	quarters := 4*exponent - 1
	for i := 2; i < len(eighthRoots) && fraction < eighthRoots[i]; i += 2 {
		quarters--
	}
	return Popularity(quarters)
}

// Cosine divides a weight by the root of each end's popularity. It does so with one factor, so that
// both directions of an edge round alike. A positive weight never becomes 0.
func Cosine(weight float64, a, b Popularity) float64 {
	if weight == 0 {
		return 0
	}
	eighths := int(a) + int(b)
	return max(math.Ldexp(weight*eighthRoots[eighths&7], -(eighths>>3)), math.SmallestNonzeroFloat64)
}
