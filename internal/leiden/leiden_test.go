package leiden

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/spill"
)

type adjacency [][]Edge

func (a adjacency) join(u, v int, weight float32) {
	if u != v {
		a[u], a[v] = append(a[u], Edge{Node(v), weight}), append(a[v], Edge{Node(u), weight})
	}
}

func (a adjacency) graph(t *testing.T, resident int64) *Graph {
	space := spill.NewSpace(resident, 0)
	t.Cleanup(space.Close)
	g := NewGraph(space, len(a))
	for node, edges := range a {
		g.Set(Node(node), edges)
	}
	return g
}

func (a adjacency) partition(t *testing.T, start []Node, options Options) Result {
	result, err := Partition(t.Context(), a.graph(t, 1<<30), start, options)
	require.NoError(t, err)
	return result
}

// cliques returns a ring of cliques of five, and the clique of each node.
func cliques(count int) (adjacency, []Node) {
	a, clique := make(adjacency, 5*count), make([]Node, 5*count)
	for u := range a {
		clique[u] = Node(u / 5)
		for v := u / 5 * 5; v < u; v++ {
			a.join(u, v, 1)
		}
		if u%5 == 4 {
			a.join(u, (u+1)%len(a), 1)
		}
	}
	return a, clique
}

func randomGraph(random *rand.Rand, nodes, edges int) adjacency {
	a := make(adjacency, nodes)
	for range edges {
		a.join(random.IntN(nodes), random.IntN(nodes), 0.01+random.Float32())
	}
	return a
}

// At resolution 1, modularity prefers pairs of cliques once the ring has more than 22.
func TestFindsEachOfManySmallGroups(t *testing.T) {
	a, clique := cliques(40)
	result := a.partition(t, Singletons(len(a)), Options{Scale: 1})
	assert.Equal(t, clique, result.Community)
	assert.InDelta(t, 10.0/11-1.0/40, result.Modularity, 1e-9)

	assert.Less(t, a.partition(t, Singletons(len(a)), Options{Scale: 0.1}).Count, 40)
	assert.Equal(t, len(a), a.partition(t, Singletons(len(a)), Options{Scale: 1000}).Count)
}

func TestSplitsAStartThatIsOneCommunity(t *testing.T) {
	a, clique := cliques(6)
	assert.Equal(t, clique, a.partition(t, make([]Node, len(a)), Options{Scale: 1, Sticky: true}).Community)
}

func TestCommunitiesAreConnectedFromAnyStart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		nodes := random.IntN(60)
		a, start := randomGraph(random, nodes, nodes*random.IntN(4)), make([]Node, nodes)
		for node := range start {
			start[node] = Node(random.IntN(min(nodes, 3)))
		}
		result := a.partition(t, start, Options{Scale: 0.01 + 2*random.Float64(), Sticky: random.IntN(2) == 0})
		for community, members := range Groups(result.Community, result.Count) {
			reached := []Node{members[0]}
			for i := 0; i < len(reached); i++ {
				for _, edge := range a[reached[i]] {
					if result.Community[edge.To] == community && !slices.Contains(reached, edge.To) {
						reached = append(reached, edge.To)
					}
				}
			}
			require.ElementsMatch(t, members, reached)
		}
	}
}

func TestScratchFileChangesNothing(t *testing.T) {
	a := randomGraph(rand.New(rand.NewPCG(1, 2)), 400, blockEdges)
	start, options := Singletons(len(a)), Options{Scale: 1}
	spilled, err := Partition(t.Context(), a.graph(t, 0), start, options)
	require.NoError(t, err)
	assert.Equal(t, a.partition(t, start, options), spilled)

	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	_, err = Partition(t.Context(), a.graph(t, 0), start, options)
	require.ErrorContains(t, err, "scratch file")
}

func TestCancel(t *testing.T) {
	a, _ := cliques(3)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Partition(ctx, a.graph(t, 1<<20), Singletons(len(a)), Options{Scale: 1})
	require.ErrorIs(t, err, context.Canceled)
}
