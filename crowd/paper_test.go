package crowd

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFadingEqualsTheSumOverAllHistory(t *testing.T) {
	config := testConfig(Nearest)
	config.RawCounts, config.ProfileHalfLife, config.TermHalfLife = true, 10*time.Minute, 30*time.Hour
	s, random := New(config), rand.New(rand.NewPCG(1, 1))
	var times []time.Time
	at := start
	for range 2000 { // 1,000 half-lives of the profile
		at = at.Add(time.Duration(random.IntN(600)) * time.Second)
		sent := at.Add(-time.Duration(random.IntN(900)) * time.Second)
		require.NoError(t, s.Advance(at, func(Snapshot) error { return nil }))
		s.Add(Message{Author: "ana", At: sent, Terms: []string{"flood", "flood"}})
		times = append(times, sent)
	}
	sum := func(h time.Duration) (total float64) {
		for _, sent := range times {
			total += 2 * math.Pow(0.5, float64(at.Sub(sent))/float64(h))
		}
		return total
	}
	p := &s.authors["ana"].profile
	p.merge(s)
	count := float64(p.counts[0].value) * halfLife(config.ProfileHalfLife).remaining(p.landmark, s.clock)
	assert.InEpsilon(t, sum(config.ProfileHalfLife), count, 1e-4, "Proposition 3.1")
	assert.InEpsilon(t, sum(config.TermHalfLife), s.vocabulary.terms[0].score.at(s.clock, s.vocabulary.halfLife), 1e-9, "Proposition 3.2")
}

func TestExactKeepsBothProperties(t *testing.T) {
	config := testConfig(Exact)
	config.Threads, config.SnapshotEvery, config.MinSimilarity = 3, 24*time.Hour, 0.2
	s := New(config)
	feed(t, s, chatter(1, 800, 500, 30*time.Second))
	crowdOf := map[string]int{}
	for i, c := range s.Preview().Crowds {
		for _, m := range c.Members {
			crowdOf[m.Author] = i + 1
		}
	}
	require.Greater(t, len(crowdOf), 50)
	for _, a := range s.active {
		undo, near := scatter(a.vector, s.termValues()), 0
		for _, b := range s.active {
			if a != b && dot(b.vector, s.scratch) >= config.minSimilarity() {
				require.Equal(t, crowdOf[a.key], crowdOf[b.key], "Property 2")
				near++
			}
		}
		require.Equal(t, crowdOf[a.key] > 0, near > 0, "Property 1")
		undo()
	}
}

func TestPrefixTreeFindsALongestPrefix(t *testing.T) {
	var tree prefixTree
	var held []uint64
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		signature := random.Uint64N(64) << 58
		nearest, found := tree.Nearest(signature)
		require.Equal(t, len(held) > 0, found)
		for _, other := range held {
			require.LessOrEqual(t, bits.Len64(nearest^signature), bits.Len64(other^signature))
		}
		require.Equal(t, found, slices.Contains(held, nearest))
		if i := slices.Index(held, signature); i >= 0 {
			tree.Delete(signature)
			held = slices.Delete(held, i, i+1)
		} else {
			tree.Insert(signature)
			held = append(held, signature)
		}
	}
}

func TestSignaturesEstimateTheAngle(t *testing.T) {
	config := testConfig(CDA)
	config.RawCounts = true
	s := New(config)
	g, differing := s.grouper.(*signatures), 0
	const trials = 200
	for i := range trials {
		x, y := s.vocabulary.intern(fmt.Sprint("x", i)), s.vocabulary.intern(fmt.Sprint("y", i))
		signature := g.sign([]entry{{x, 1}})
		differing += bits.OnesCount64(signature ^ g.sign([]entry{{x, 1}, {y, 1}}))
		tree := g.trees[i%len(g.trees)]
		require.Equal(t, signature, tree.inverse.apply(tree.forward.apply(signature)))
	}
	assert.InDelta(t, 0.25, float64(differing)/trials/64, 0.02) // 45 degrees of 180
}

func TestOnlyKeyDimensionsAreCompared(t *testing.T) {
	messages := script("a: flood", "b: flood", "c: flood", "d: derby", "e: derby")
	config := testConfig(Nearest)
	assert.Equal(t, []string{"a b c", "d e"}, crowdsOf(t, config, messages))
	config.KeyTerms = 1
	assert.Equal(t, []string{"a b c"}, crowdsOf(t, config, messages))
}

func TestKeywordsFocusOnATopic(t *testing.T) {
	config := testConfig(Nearest)
	config.Keywords = "Flood, quake"
	assert.Equal(t, []string{"a b"}, crowdsOf(t, config, script("a: #flood river", "b: #flood cellar", "c: derby goal", "d: derby goal")))
}
