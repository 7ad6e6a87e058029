package e2e_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/rrw"
)

// naive is the definition of walks and clusters, written as plainly as it can be and sharing only
// the constants of cosine weights with the product.
type naive struct {
	rrwd.Settings
	out map[string]map[string]float64 // has every vertex
}

func newNaive(settings rrwd.Settings) *naive {
	return &naive{settings, make(map[string]map[string]float64)}
}

func (n *naive) addVertex(v string) {
	if n.out[v] == nil {
		n.out[v] = make(map[string]float64)
	}
}

func (n *naive) removeVertex(v string) {
	delete(n.out, v)
	for _, edges := range n.out {
		delete(edges, v)
	}
}

func (n *naive) removeEdge(a, b string) {
	delete(n.out[a], b)
	if !n.Directed {
		delete(n.out[b], a)
	}
}

func (n *naive) set(a, b string, weight float64) {
	n.addVertex(a)
	n.addVertex(b)
	n.removeEdge(a, b)
	if a != b && weight > 0 {
		if n.out[a][b] = weight; !n.Directed {
			n.out[b][a] = weight
		}
	}
}

func (n *naive) increment(a, b string, amount float64) {
	old := n.out[a][b]
	weight := math.Min(old+amount, math.MaxFloat64)
	if weight < 1e-12*old {
		weight = 0
	}
	n.set(a, b, weight)
}

func (n *naive) vertices() []string { return slices.Sorted(maps.Keys(n.out)) }

func (n *naive) edges() []rrwd.Edge {
	var edges []rrwd.Edge
	for _, a := range n.vertices() {
		for _, b := range slices.Sorted(maps.Keys(n.out[a])) {
			edges = append(edges, rrwd.Edge{Source: a, Target: b, Weight: n.out[a][b]})
		}
	}
	return edges
}

const goldenGamma = 0x9e3779b97f4a7c15

func naiveID(key string) uint64 {
	sum := sha256.Sum256([]byte(key))
	return binary.BigEndian.Uint64(sum[:])
}

func chainHash(values ...uint64) uint64 {
	var h uint64
	for _, value := range values {
		h ^= value
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		h ^= h >> 31
	}
	return h
}

func (n *naive) walks() []rrwd.Walk {
	type neighbour struct {
		key       string
		id, place uint64
		weight    float64
	}
	seed, ids, rings := uint64(n.Seed), make(map[string]uint64), make(map[string][]neighbour)
	for v := range n.out {
		ids[v] = naiveID(v)
	}
	incoming := make(map[string][]neighbour)
	for v, edges := range n.out {
		for u, weight := range edges {
			rings[v] = append(rings[v], neighbour{u, ids[u], chainHash(seed+goldenGamma, ids[v], ids[u]), weight})
			if n.Directed {
				incoming[u] = append(incoming[u], neighbour{v, ids[v], chainHash(seed+goldenGamma, ids[u], ids[v]), weight})
			}
		}
	}
	quarters := make(map[string]int)
	for v := range n.out {
		total := 0.0
		for _, ring := range [][]neighbour{rings[v], incoming[v]} {
			slices.SortFunc(ring, func(a, b neighbour) int { return cmp.Compare(a.place, b.place) })
			for _, u := range ring {
				total = min(total+u.weight, math.MaxFloat64)
			}
		}
		fraction, exponent := math.Frexp(total)
		quarters[v] = 4*exponent + int(math.Floor(4*math.Log2(max(fraction, 0.5))))
	}
	for v, ring := range rings {
		for i := 0; i < len(ring) && n.Similarity == rrwd.ByCosine; i++ {
			ring[i].weight = rrw.Cosine(ring[i].weight, rrw.Popularity(quarters[v]), rrw.Popularity(quarters[ring[i].key]))
		}
	}

	var walks []rrwd.Walk
	for _, start := range n.vertices() {
		for number := 0; number < n.Walks && len(n.out[start]) > 0; number++ {
			path, arrival := []string{start}, 0.0
			for len(path) <= 64 {
				v := path[len(path)-1]
				point := chainHash(seed-goldenGamma, ids[start], uint64(number), ids[v])
				var ahead, behind []*neighbour
				for i := range rings[v] {
					if u := &rings[v][i]; u.weight > arrival && u.place >= point {
						ahead = append(ahead, u)
					} else if u.weight > arrival {
						behind = append(behind, u)
					}
				}
				eligible := slices.Concat(ahead, behind)
				if len(eligible) == 0 {
					break
				}
				next := slices.MinFunc(eligible[:min(len(eligible), 64)], func(a, b *neighbour) int {
					return cmp.Compare(chainHash(point+goldenGamma, a.id), chainHash(point+goldenGamma, b.id))
				})
				path, arrival = append(path, next.key), next.weight
			}
			walks = append(walks, rrwd.Walk{Start: start, Number: number, Path: path})
		}
	}
	return walks
}

// naiveClusters returns every cluster at a level, by vertex and then as same_cluster orders them.
func naiveClusters(walks []rrwd.Walk, minLevel int) []rrwd.Membership {
	pairs := make(map[[2]string]rrwd.Member)
	for _, walk := range walks {
		steps, levels := len(walk.Path)-1, make(map[string]int)
		for step := 1; step <= steps; step++ {
			for _, end := range walk.Path[step-1 : step+1] {
				levels[end] = max(levels[end], 10*step/(steps+1))
			}
		}
		for v := range levels {
			for u := range levels {
				if level := min(levels[v], levels[u]); u != v && level >= minLevel {
					m := pairs[[2]string{v, u}]
					pairs[[2]string{v, u}] = rrwd.Member{Key: u, Level: max(m.Level, level), Support: m.Support + 1}
				}
			}
		}
	}
	var all []rrwd.Membership
	for pair, member := range pairs {
		all = append(all, rrwd.Membership{Vertex: pair[0], Member: member})
	}
	slices.SortFunc(all, byMembership)
	return all
}

func byMembership(a, b rrwd.Membership) int {
	if a.Vertex != b.Vertex {
		return cmp.Compare(a.Vertex, b.Vertex)
	}
	return cmp.Or(b.Level-a.Level, b.Support-a.Support, cmp.Compare(a.Key, b.Key))
}
