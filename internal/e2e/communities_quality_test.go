package e2e_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

var allGraphs = flag.Bool("communities.all", false, "test the stability of communities on more and larger graphs")

func csvRows(t *testing.T, r io.Reader) [][]string {
	rows, err := csv.NewReader(r).ReadAll()
	require.NoError(t, err)
	return rows[1:]
}

func labelledGraphRows(t *testing.T, name string) [][]string {
	data, err := os.ReadFile("../../../shared/data/graphs/" + name + ".csv")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the labelled graphs are absent")
	}
	require.NoError(t, err)
	return csvRows(t, bytes.NewReader(data))
}

func edgesOfRows(t *testing.T, rows [][]string) []rrwd.Edge {
	edges := make([]rrwd.Edge, len(rows))
	for i, row := range rows {
		weight, err := strconv.ParseFloat(row[2], 64)
		require.NoError(t, err)
		edges[i] = rrwd.Edge{Source: row[0], Target: row[1], Weight: weight}
	}
	return edges
}

// adjustedMutualInformation compares the two ways in which some items are labelled: 1 if they agree,
// about 0 by chance. It divides by the mean of the two entropies.
func adjustedMutualInformation(items [][2]string) float64 {
	n, joint, sizes := float64(len(items)), map[[2]string]float64{}, [2]map[string]float64{{}, {}}
	for _, item := range items {
		joint[item]++
		sizes[0][item[0]]++
		sizes[1][item[1]]++
	}
	information := func(shared, a, b float64) float64 { return shared / n * math.Log(n*shared/a/b) }
	logChoose := func(n, k float64) float64 {
		all, _ := math.Lgamma(n + 1)
		taken, _ := math.Lgamma(k + 1)
		left, _ := math.Lgamma(n - k + 1)
		return all - taken - left
	}
	var mutual, byChance, entropy float64
	for item, shared := range joint {
		mutual += information(shared, sizes[0][item[0]], sizes[1][item[1]])
	}
	for _, a := range sizes[0] {
		for _, b := range sizes[1] {
			for shared := max(1, a+b-n); shared <= min(a, b); shared++ {
				byChance += information(shared, a, b) * math.Exp(logChoose(a, shared)+logChoose(n-a, b-shared)-logChoose(n, b))
			}
		}
	}
	for _, side := range sizes {
		for _, size := range side {
			entropy += information(size, size, size) / 2
		}
	}
	return (mutual - byChance) / (entropy - byChance)
}

func TestCommunitiesMatchKnownGroups(t *testing.T) {
	t.Parallel()
	// What igraph's Leiden reaches on the given weights.
	leiden := map[string]float64{"primary-school": 0.85, "high-school": 0.93, "newsgroups-3": 0.66, "football": 0.86, "email-eu-core": 0.56}
	mean := 0.0
	for name, yardstick := range leiden {
		g := newGraph(t)
		g.load(edgesOfRows(t, labelledGraphRows(t, name+"/edges")), rrwd.ImportOptions{})
		g.pass(rrwd.PassIfStale)
		communities := g.communities()
		var items [][2]string
		for _, row := range labelledGraphRows(t, name+"/labels") {
			if community, found := communities[row[0]]; found && row[1] != "Teachers" {
				items = append(items, [2]string{row[1], strconv.FormatInt(community, 10)})
			}
		}
		score := adjustedMutualInformation(items)
		t.Logf("%s: %.3f", name, score)
		assert.GreaterOrEqual(t, score, yardstick-0.08, name)
		mean += score / float64(len(leiden))
	}
	t.Logf("mean: %.3f", mean)
	assert.GreaterOrEqual(t, mean, 0.80)
}

// planted returns distinct edges among groups of 20 vertices; about a quarter join two groups.
func planted(groups int) []rrwd.Edge {
	random := rand.New(rand.NewPCG(1, 2))
	var edges []rrwd.Edge
	for u := range 20 * groups {
		for v := range u {
			if chance := random.Float64(); u/20 == v/20 && chance < 0.7 || chance < 0.25/float64(groups) {
				edges = append(edges, rrwd.Edge{Source: strconv.Itoa(u), Target: strconv.Itoa(v), Weight: float64(1 + random.IntN(3))})
			}
		}
	}
	return edges
}

func TestCommunitiesStayPutAndStayGood(t *testing.T) {
	t.Parallel()
	t.Run("planted", func(t *testing.T) { growByPercents(t, planted(15)) })
	if !*allGraphs {
		return
	}
	t.Run("co-view", func(t *testing.T) {
		file, err := exec.CommandContext(t.Context(), "go", "run", "github.com/rrwd/rrwd/cmd/rrwd", "bench", "graph", "--items=3000").Output()
		require.NoError(t, err)
		growByPercents(t, edgesOfRows(t, csvRows(t, bytes.NewReader(file))))
	})
	for _, name := range []string{"primary-school", "high-school", "newsgroups-3", "email-eu-core"} {
		t.Run(name, func(t *testing.T) { growByPercents(t, edgesOfRows(t, labelledGraphRows(t, name+"/edges"))) })
	}
}

// growByPercents builds a graph in random order, the last 63% of it in 100 updates that each add 1%.
func growByPercents(t *testing.T, edges []rrwd.Edge) {
	const passes = 100
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(edges), func(i, j int) { edges[i], edges[j] = edges[j], edges[i] })
	loaded := len(edges)
	for range passes {
		loaded -= (loaded + 100) / 101
	}
	g := newGraph(t).keepingCommunities()
	g.load(edges[:loaded], rrwd.ImportOptions{})

	var moved []float64
	before := g.communities()
	for range passes {
		end := min(loaded+(loaded+99)/100, len(edges))
		g.load(edges[loaded:end], rrwd.ImportOptions{})
		require.Zero(t, g.communityStatus().Changes, "a pass has run")
		after, movers := g.communities(), 0.0
		for vertex, community := range before {
			if after[vertex] != community {
				movers++
			}
		}
		moved, before, loaded = append(moved, 100*movers/float64(len(before))), after, end
	}
	mean := 0.0
	for _, percent := range moved {
		mean += percent / passes
	}
	assert.InDelta(t, modularity(edges[:loaded], before, 1), g.communityStatus().Modularity, 1e-6)
	resolution := g.pass(rrwd.PassAfresh).Resolution
	afresh := g.communities()
	ahead := func(resolution float64) float64 {
		return 100 * (modularity(edges[:loaded], before, resolution)/modularity(edges[:loaded], afresh, resolution) - 1)
	}
	slices.Sort(moved)
	t.Logf("moved by a pass: mean %.2f%%, 90th percentile %.2f%%, most %.2f%%; modularity against a fresh run: %+.2f%% (%+.2f%% at resolution 1)",
		mean, moved[passes*9/10-1], moved[passes-1], ahead(resolution), ahead(1))
	assert.Less(t, mean, 2.0)
	assert.Greater(t, ahead(resolution), -1.0)
}

// modularity scores communities on the cosine weights of some edges.
func modularity(edges []rrwd.Edge, communities map[string]int64, resolution float64) (score float64) {
	weights, volumes, total := map[string]float64{}, map[int64]float64{}, 0.0
	for _, e := range edges {
		weights[e.Source] += e.Weight
		weights[e.Target] += e.Weight
	}
	for _, e := range edges {
		cosine := e.Weight / math.Sqrt(weights[e.Source]*weights[e.Target])
		volumes[communities[e.Source]] += cosine
		volumes[communities[e.Target]] += cosine
		if total += 2 * cosine; communities[e.Source] == communities[e.Target] {
			score += 2 * cosine
		}
	}
	for _, volume := range volumes {
		score -= resolution * volume * volume / total
	}
	return score / total
}
