// Package lineage gives groups ids that last from one partition to the next.
//
// An old and a new group match if they share at least half of the smaller one. Matches are paired
// off by the number of shared members, most first, and the new group of a pair keeps the id.
// So an id survives joins and leaves, stays with the larger part in a split, and in a merge is that
// of the larger part. Each id begins with one event and stops with at most one.
package lineage

import (
	"cmp"
	"maps"
	"slices"
)

// An ID names a group for as long as it lasts, and is never used again. The first is 1.
type ID = int64

// A Kind is what happened to a group.
type Kind string

// The kinds of event.
const (
	Born   Kind = "born"   // Group is new
	Split  Kind = "split"  // Group is new, and at least half of it came from Other
	Merged Kind = "merged" // Group is gone, and at least half of it went to Other
	Ended  Kind = "ended"  // Group is gone
)

// An Event is the beginning or the end of a group. Other is 0 unless it split or merged.
type Event struct {
	Kind         Kind
	Group, Other ID
}

// A Result names the groups of a partition.
type Result struct {
	// IDs has the id of each group, in the order given.
	IDs []ID
	// Events has the beginnings, then the ends, each by id.
	Events []Event
	// Last is the highest id ever given, to be passed to the next [Match].
	Last ID
}

// Match names groups, which must be disjoint and not empty. Before gives the id of the group that
// each member was in, and last is the highest id ever given, or 0. A member may be in no group on
// either side.
//
// The result does not depend on the order of the groups or of their members: ties go to the older
// id, then to the group with the smallest member, and new ids go to the largest groups first.
func Match[M cmp.Ordered](before map[M]ID, groups [][]M, last ID) Result {
	oldSizes := map[ID]int{}
	for _, id := range before {
		oldSizes[id]++
	}
	smallest := make([]M, len(groups))
	for i, group := range groups {
		smallest[i] = slices.Min(group)
	}
	overlaps := overlapsOf(before, groups)
	slices.SortFunc(overlaps, func(a, b overlap) int {
		return cmp.Or(cmp.Compare(b.shared, a.shared), cmp.Compare(a.old, b.old), cmp.Compare(smallest[a.group], smallest[b.group]))
	})

	result := Result{IDs: make([]ID, len(groups)), Last: last}
	kept := map[ID]bool{}
	cameFrom, wentTo := map[int]ID{}, map[ID]int{}
	for _, o := range overlaps {
		halfOfOld, halfOfNew := 2*o.shared >= oldSizes[o.old], 2*o.shared >= len(groups[o.group])
		if (halfOfOld || halfOfNew) && !kept[o.old] && result.IDs[o.group] == 0 {
			result.IDs[o.group], kept[o.old] = o.old, true
		}
		if _, found := cameFrom[o.group]; halfOfNew && !found {
			cameFrom[o.group] = o.old
		}
		if _, found := wentTo[o.old]; halfOfOld && !found {
			wentTo[o.old] = o.group
		}
	}

	var unnamed []int
	for i, id := range result.IDs {
		if id == 0 {
			unnamed = append(unnamed, i)
		}
	}
	slices.SortFunc(unnamed, func(a, b int) int {
		return cmp.Or(cmp.Compare(len(groups[b]), len(groups[a])), cmp.Compare(smallest[a], smallest[b]))
	})
	for _, i := range unnamed {
		result.Last++
		result.IDs[i] = result.Last
		event := Event{Kind: Born, Group: result.Last}
		if parent, found := cameFrom[i]; found {
			event.Kind, event.Other = Split, parent
		}
		result.Events = append(result.Events, event)
	}
	for _, id := range slices.Sorted(maps.Keys(oldSizes)) {
		if kept[id] {
			continue
		}
		event := Event{Kind: Ended, Group: id}
		if successor, found := wentTo[id]; found {
			event.Kind, event.Other = Merged, result.IDs[successor]
		}
		result.Events = append(result.Events, event)
	}
	return result
}

// An overlap counts the members that an old group shares with a new one.
type overlap struct {
	old           ID
	group, shared int
}

func overlapsOf[M cmp.Ordered](before map[M]ID, groups [][]M) []overlap {
	var overlaps []overlap
	for i, group := range groups {
		shared := map[ID]int{}
		for _, member := range group {
			if id, found := before[member]; found {
				shared[id]++
			}
		}
		for id, count := range shared {
			overlaps = append(overlaps, overlap{id, i, count})
		}
	}
	return overlaps
}
