package crowd

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAProfileIsTheFadedSumOfItsMessages(t *testing.T) {
	config := testConfig(Nearest)
	config.RawCounts, config.ProfileHalfLife = true, time.Hour
	s := New(config)
	feed(t, s, []Message{
		{Author: "ana", At: start, Terms: []string{"flood", "flood", "river"}},
		{Author: "ana", At: start.Add(2 * time.Hour), Terms: []string{"flood"}},
	})
	scores := s.present().scores
	assert.InEpsilon(t, 1.5, scores[s.vocabulary.ids["flood"]].faded, 1e-6)
	assert.InEpsilon(t, 0.25, scores[s.vocabulary.ids["river"]].faded, 1e-6)
}

func TestExactKeepsBothProperties(t *testing.T) {
	config := testConfig(Exact)
	config.Threads, config.SnapshotEvery, config.MinSimilarity = 3, 24*time.Hour, 0.2
	s := New(config)
	feed(t, s, chatter(1, 800, 500, 30*time.Second))
	crowdOf := map[string]int{}
	for i, c := range preview(t, s) {
		for _, m := range c.Members {
			crowdOf[m.Author] = i + 1
		}
	}
	require.Greater(t, len(crowdOf), 50)
	p := s.present()
	for i, a := range p.authors {
		near := 0
		p.tally.addAll(p.voices[p.voiceOf[i]].vector)
		for j, b := range p.authors {
			if a != b && p.tally.dot(p.voices[p.voiceOf[j]].vector) >= config.minSimilarity() {
				require.Equal(t, crowdOf[a.author.key], crowdOf[b.author.key], "Property 2")
				near++
			}
		}
		require.Equal(t, crowdOf[a.author.key] > 0, near > 0, "Property 1")
		p.tally.clear()
	}
}

func TestPrefixTreeFindsALongestPrefix(t *testing.T) {
	var tree prefixTree
	var held []uint64
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		signature := random.Uint64N(64) << 58
		nearest, found := tree.Nearest(signature)
		require.Equal(t, len(held) > 0, found)
		for _, other := range held {
			require.LessOrEqual(t, bits.Len64(nearest^signature), bits.Len64(other^signature))
		}
		require.Equal(t, found, slices.Contains(held, nearest))
		if !slices.Contains(held, signature) {
			tree.Insert(signature)
			held = append(held, signature)
		}
	}
}

func TestSignaturesEstimateTheAngle(t *testing.T) {
	config := testConfig(CDA)
	config.RawCounts = true
	p, trees, differing := New(config).present(), newTrees(config), 0
	const trials = 200
	for i := range trials {
		x, y := p.vocabulary.use(fmt.Sprint("x", i)), p.vocabulary.use(fmt.Sprint("y", i))
		signature := p.sign([]entry{{x, 1}})
		differing += bits.OnesCount64(signature ^ p.sign([]entry{{x, 1}, {y, 1}}))
		tree := trees[i%len(trees)]
		require.Equal(t, signature, tree.inverse.apply(tree.forward.apply(signature)))
	}
	assert.InDelta(t, 0.25, float64(differing)/trials/64, 0.02) // 45 degrees of 180
}

func TestOnlyKeyDimensionsAreCompared(t *testing.T) {
	messages := script("a: flood", "b: flood", "c: flood cellar", "d: derby", "e: derby")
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
