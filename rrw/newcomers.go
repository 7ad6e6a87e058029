package rrw

import (
	"maps"
	"slices"
)

// PlaceNewcomers puts each newcomer in the community to which it has the most weight, and adds it to
// placed. Those with a placed neighbour go first, then their neighbours, and so on, so communities
// stay connected. It returns the connected groups of newcomers that reach no community.
//
// Edges has every edge of each newcomer, whichever way it leads. Communities are not 0.
func PlaceNewcomers(edges map[ID][]Neighbour, placed map[ID]int64) (apart [][]ID) {
	newcomers, reached := slices.Sorted(maps.Keys(edges)), map[ID]bool{}
	// spread returns some newcomers and, nearest first, all that they lead to.
	spread := func(queue []ID) []ID {
		for _, vertex := range queue {
			reached[vertex] = true
		}
		for i := 0; i < len(queue); i++ {
			for _, edge := range edges[queue[i]] {
				if _, isNew := edges[edge.ID]; isNew && !reached[edge.ID] {
					queue, reached[edge.ID] = append(queue, edge.ID), true
				}
			}
		}
		return queue
	}

	bordering := slices.DeleteFunc(slices.Clone(newcomers), func(vertex ID) bool { return heaviest(edges[vertex], placed) == 0 })
	for _, vertex := range spread(bordering) {
		placed[vertex] = heaviest(edges[vertex], placed)
	}
	for _, vertex := range newcomers {
		if !reached[vertex] {
			apart = append(apart, spread([]ID{vertex}))
		}
	}
	return apart
}

// heaviest returns the community that gets the most weight, the lowest of equals, or 0 if none does.
func heaviest(edges []Neighbour, placed map[ID]int64) (best int64) {
	weights := map[int64]float64{}
	for _, edge := range edges {
		if community := placed[edge.ID]; community != 0 {
			weights[community] += edge.Weight
			if weights[community] > weights[best] || weights[community] == weights[best] && community < best {
				best = community
			}
		}
	}
	return best
}
