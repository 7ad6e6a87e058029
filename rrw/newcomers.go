package rrw

import (
	"maps"
	"slices"
)

// PlaceNewcomers puts each newcomer in the community to which it has the most weight, and adds it to
// placed. Those with a placed neighbour go first, then their neighbours, and so on, so communities
// stay connected. It returns the connected groups of newcomers that reach no community.
//
// Edges has every edge of each newcomer, whichever way it leads. No community has the id 0.
func PlaceNewcomers(edges map[ID][]Neighbour, placed map[ID]int64) (apart [][]ID) {
	newcomers, reached := slices.Sorted(maps.Keys(edges)), map[ID]bool{}
	// breadthFirst extends a queue with all the newcomers that it leads to, nearest first.
	breadthFirst := func(queue []ID) []ID {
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

	bordering := slices.DeleteFunc(slices.Clone(newcomers), func(vertex ID) bool { return heaviestCommunity(edges[vertex], placed) == 0 })
	for _, vertex := range breadthFirst(bordering) {
		placed[vertex] = heaviestCommunity(edges[vertex], placed)
	}
	for _, vertex := range newcomers {
		if !reached[vertex] {
			apart = append(apart, breadthFirst([]ID{vertex}))
		}
	}
	return apart
}

// heaviestCommunity returns the community that gets the most weight, the lowest of equals, or 0 if none does.
func heaviestCommunity(edges []Neighbour, placed map[ID]int64) (best int64) {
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
