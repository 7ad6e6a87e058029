package e2e_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func naiveExplanation(model *naive, walks []rrwd.Walk, a, b string, n int) rrwd.Explanation {
	shared := []rrwd.SharedWalk{}
	for _, walk := range walks {
		if !slices.Contains(walk.Path, a) || !slices.Contains(walk.Path, b) {
			continue
		}
		var steps []rrwd.Step
		levels := make(map[string]int)
		for i, to := range walk.Path[1:] {
			from, level := walk.Path[i], 10*(i+1)/len(walk.Path)
			steps = append(steps, rrwd.Step{To: to, Weight: model.out[from][to], Level: level})
			levels[from], levels[to] = level, level
		}
		shared = append(shared, rrwd.SharedWalk{Start: walk.Start, Number: walk.Number, Level: min(levels[a], levels[b]), Steps: steps})
	}
	slices.SortStableFunc(shared, func(x, y rrwd.SharedWalk) int { return y.Level - x.Level })
	return rrwd.Explanation{Together: max(model.out[a][b], model.out[b][a]), Support: len(shared), Walks: shared[:min(len(shared), n)]}
}

func TestExplainAgreesWithWalksAndClusters(t *testing.T) {
	t.Parallel()
	edges := append(randomEdges(6, 25, 80, smallCount), parseEdges("lone-lone:1")...)
	for i := range 300 {
		edges = append(edges, rrwd.Edge{Source: "hub", Target: strconv.Itoa(i), Weight: float64(i+1) / 100})
	}
	for _, directed := range []bool{false, true} {
		settings := defaults
		settings.Directed, settings.Walks = directed, 3
		g, model := newGraph(t).configure(settings), modelOf(settings, edges)
		g.load(edges, rrwd.ImportOptions{Repeats: rrwd.LastRepeat})
		walks := model.walks()
		for _, a := range []string{"hub", "3", "lone"} {
			cluster, err := g.SameCluster(background, a, 0)
			require.NoError(t, err)
			for _, b := range []string{"0", "1", "2", "10", "20", "299"} {
				got, err := g.Explain(background, a, b, 12)
				require.NoError(t, err)
				require.Equal(t, naiveExplanation(model, walks, a, b, 12), got)
				if got.Support > 0 {
					require.Contains(t, cluster, rrwd.Member{Key: b, Level: got.Walks[0].Level, Support: got.Support})
				}
			}
		}
	}
}
