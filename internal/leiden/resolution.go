package leiden

import "math"

// shares are the parts of all weight that lie inside the communities of a partition.
type shares struct {
	inside   float64
	expected float64 // if edges joined nodes at random, in proportion to their volumes
}

func (o *optimiser) measure(g *Graph, community []Node) (s shares) {
	if o.total == 0 {
		return s
	}
	volumes, between := make([]float64, g.Len()), 0.0
	for node, c := range community {
		volumes[c] += g.volumes[node]
		for _, edge := range g.edges(Node(node)) {
			if community[edge.To] != c {
				between += float64(edge.Weight)
			}
		}
	}
	s.inside = 1 - between/o.total
	for _, volume := range volumes {
		s.expected += float64((volume / o.total) * (volume / o.total))
	}
	return s
}

// resolution returns the resolution that suits the partition, which is at least 1.
//
// Resolution 1 lumps groups together, the more so the more there are. Modularity is the likelihood
// of a planted partition if the resolution is the logarithmic mean of the densities within and
// between communities, each relative to chance. But smaller communities are denser, so that
// value rises with each round until it cuts up real groups. Its square root stays stable.
func (s shares) resolution() float64 {
	within, between := s.inside/s.expected, (1-s.inside)/(1-s.expected)
	if within > between && between > 0 {
		return math.Sqrt(max((within-between)/math.Log(within/between), 1))
	}
	return 1
}
