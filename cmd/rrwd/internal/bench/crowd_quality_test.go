package bench_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
)

func TestJudgeCrowds(t *testing.T) {
	labels := map[string]string{"a": "x", "b": "x", "c": "y", "d": "y"}
	for groups, want := range map[string][]float64{ // purity, NMI, score, largest
		"":      {1, 2.0 / 3, 0, 0},
		"abcd":  {0.5, 0, 0, 1},
		"ab cd": {1, 1, 1, 0.5},
		"abz":   {1, 0.8, 0.5, 0.5},
		"ac bd": {0.5, 0, -0.5, 0.5},
	} {
		var crowds []rrwd.Crowd
		for group := range strings.FieldsSeq(groups) {
			var crowd rrwd.Crowd
			for _, author := range group {
				crowd.Members = append(crowd.Members, rrwd.CrowdMember{Author: string(author)})
			}
			crowds = append(crowds, crowd)
		}
		q := bench.JudgeCrowds(crowds, labels)
		assert.InDeltaSlice(t, want, []float64{q.Purity, q.NMI, q.Score, q.Largest}, 1e-9, groups)
	}
}

func TestQualityOnNewsgroups(t *testing.T) {
	const folder = "../../../../../shared/data/messages/newsgroups/"
	if _, err := os.Stat(folder); err != nil {
		t.Skip("the public data is not at hand")
	}
	stream, err := bench.ReadLabelledStream(folder+"messages.jsonl.gz", folder+"labels.csv", 200)
	require.NoError(t, err)
	row, err := stream.Run(t.Context(), rrwd.DefaultSettings())
	require.NoError(t, err)
	assert.GreaterOrEqual(t, row.Score, 0.56)
	assert.Less(t, row.Largest, 0.2)
}
