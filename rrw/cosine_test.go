package rrw

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPopularityRoundsDownToQuarterPowersOfTwo(t *testing.T) {
	for total, want := range map[float64]Popularity{1: 0, 1.18: 0, 1.19: 1, 1.99: 3, 2: 4, 0.9: -1, 1000: 39, math.MaxFloat64: 4095} {
		assert.Equal(t, want, PopularityOf(Ring{Edges: []Neighbour{{1, total / 2}}}, Ring{Edges: []Neighbour{{2, total / 2}}}), total)
	}
}

func TestCosine(t *testing.T) {
	for eighths := Popularity(-20); eighths < 20; eighths++ {
		assert.InEpsilon(t, 3*math.Pow(2, -float64(eighths+7)/8), Cosine(3, eighths, 7), 1e-15)
	}
	assert.Positive(t, Cosine(1e-300, 4000, 4000))
	assert.Zero(t, Cosine(0, 1, 1))
}
