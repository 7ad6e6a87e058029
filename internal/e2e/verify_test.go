package e2e_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestVerifyFindsDamage(t *testing.T) {
	t.Parallel()
	const oneRow = " WHERE vertex = (SELECT id FROM rrwd.vertex_keys WHERE key = 'b')"
	const flip = " SET data = set_byte(data, length(data) - 1, get_byte(data, length(data) - 1) # 1)"
	for _, test := range []struct {
		damage, finding string
		initRepairs     bool
	}{
		{"UPDATE rrwd.packed_walks" + flip + oneRow, "packed_walks", true},
		{"UPDATE rrwd.packed_members" + flip + oneRow, "packed_members", true},
		{"UPDATE rrwd.packed_members SET data = ''" + oneRow, "packed_members", true},
		{"DELETE FROM rrwd.packed_visits" + oneRow, "packed_visits", true},
		{"INSERT INTO rrwd.packed_walks VALUES (1, 0, 'x')", "packed_walks", true},
		{"UPDATE rrwd.state SET edges = 9", "the status says", true},
		{"UPDATE rrwd.packed_edges" + flip + oneRow, "ends of some edge disagree", false},
		{"UPDATE rrwd.vertex_keys SET key = 'z' WHERE key = 'b'", "wrong key", false},
	} {
		t.Run(test.damage, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t)
			g.apply("a-b:1 b-c:2 c-d:3")
			g.exec(test.damage)
			verification, err := g.Verify(background)
			require.NoError(t, err)
			assert.Contains(t, strings.Join(verification.Differences, "\n"), test.finding)
			if test.initRepairs {
				_, err = g.Init(background)
				require.NoError(t, err)
				g.verify()
			}
		})
	}
}

func TestSettingsTakeEffectAtTheNextUpdate(t *testing.T) {
	t.Parallel()
	g, edges := newGraph(t), parseEdges("a-b:1 b-c:2 c-d:3 b-d:2")
	g.load(edges, rrwd.ImportOptions{})
	changed := shaped(3, -5, 2)
	g.configure(changed)
	g.verify()
	g.requireModel(modelOf(defaults, edges))

	assert.True(t, g.update().Rebuilt)
	g.requireModel(modelOf(changed, edges))
	assert.False(t, g.update().Rebuilt)
}
