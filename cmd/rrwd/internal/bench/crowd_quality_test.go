package bench

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestJudgeCrowds(t *testing.T) {
	labels := map[string]string{"a": "x", "b": "x", "c": "y", "d": "y", "u": ""}
	for groups, want := range map[string][]float64{ // precision, recall, score
		"ab cd":  {1, 1, 1},
		"":       {1, 0.5, 2.0 / 3},
		"abcd":   {0.5, 1, 2.0 / 3},
		"ac bd":  {0.5, 0.5, 0.5},
		"abz":    {1, 0.75, 6.0 / 7},      // z is not active, and does not count.
		"abu cd": {5.0 / 6, 1, 10.0 / 11}, // u has no label, and dilutes a crowd.
	} {
		var crowds []rrwd.Crowd
		for group := range strings.FieldsSeq(groups) {
			var crowd rrwd.Crowd
			for _, author := range group {
				crowd.Members = append(crowd.Members, rrwd.CrowdMember{Author: string(author)})
			}
			crowds = append(crowds, crowd)
		}
		q := JudgeCrowds(crowds, labels)
		assert.InDeltaSlice(t, want, []float64{q.Precision, q.Recall, q.Score}, 1e-9, groups)
	}
}

func TestJudgedTimesTakeTheLatestLabelOfThePastDay(t *testing.T) {
	hour := func(n int) time.Time { return time.Date(2024, 4, 1, n, 0, 0, 0, time.UTC) }
	post := func(n int, author, label string) labelledMessage {
		return labelledMessage{rrwd.Message{Author: author, At: hour(n)}, label}
	}
	s, err := newLabelledStream([]labelledMessage{post(0, "a", "x"), post(12, "b", "x"), post(13, "b", "y"), post(14, "u", ""), post(48, "a", "x")}, 2)
	require.NoError(t, err)
	assert.Equal(t, map[time.Time]map[string]string{hour(12): {"a": "x", "b": "x"}, hour(18): {"a": "x", "b": "y", "u": ""}}, s.judged)

	// Without a snapshot everyone is alone, which scores 2/3 at the first time and 1 at the second.
	assert.InDelta(t, 5.0/6, s.Judge(nil).Score, 1e-9)

	var long []labelledMessage
	for n := range 17 {
		long = append(long, post(6*n, "a", "x"))
	}
	s, err = newLabelledStream(long, 1)
	require.NoError(t, err)
	assert.Len(t, s.judged, judgedTimes)
	assert.Contains(t, s.judged, hour(6*14), "every second one of 16 times is judged")
}
