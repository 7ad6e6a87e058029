package faults_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
)

// A tally says how much a run has put to the test.
type tally struct {
	writes, updates, reads atomic.Int64 // that succeeded beside the victims
	unacknowledged         int          // writes and imports that were applied though no answer came
	rounds                 map[string][3]int
}

func (t *tally) round(groups []string, victimFailed, othersFailed bool) {
	for _, name := range groups {
		counts := t.rounds[name]
		for i, happened := range []bool{true, victimFailed, victimFailed || othersFailed} {
			if happened {
				counts[i]++
			}
		}
		t.rounds[name] = counts
	}
}

func (t *tally) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d acknowledged writes, %d applied with no answer, %d updates, %d checked reads\n",
		t.writes.Load(), t.unacknowledged, t.updates.Load(), t.reads.Load())
	for _, name := range slices.Sorted(maps.Keys(t.rounds)) {
		counts := t.rounds[name]
		fmt.Fprintf(&text, "%-30s %4d rounds; the victim failed in %4d, someone in %4d\n", name, counts[0], counts[1], counts[2])
	}
	return text.String()
}
