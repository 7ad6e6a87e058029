package graphfile

import (
	"cmp"
	"maps"
	"slices"
)

// shapes proposes ways to read a table whose names say too little.
func (t *table) shapes(missing []int) []edit {
	var edits []edit
	if t.couldBeWide() && (t.isRagged() || suitsBasket(t, 0) < 2) { // Runs in the first column show one pair a row.
		if edits = append(edits, withWide); t.isRagged() {
			return edits
		}
	}
	numbers := t.names != nil && t.width > 3 && t.hasShapes()
	for place := 1; numbers && place < t.width; place++ {
		numbers = !slices.ContainsFunc(t.column(place), func(cell string) bool { return !isNumber(cell) && !isMark(cell) })
	}
	if numbers && t.kind == basketsKind {
		edits = append(edits, withMatrix)
	} else if numbers && !all(t.column(0), isNumber) { // The rows and the columns name different things.
		return []edit{withMatrix, func(a *Answer) { withKind(basketsKind)(a); withMatrix(a) }}
	}
	return append(edits, t.proposals(missing)...)
}

func (t *table) hasShapes() bool {
	return (t.kind == edgesKind || t.kind == basketsKind) && !t.hasObjects()
}

// couldBeWide reports whether the rows could be lists of keys.
func (t *table) couldBeWide() bool {
	if t.names != nil && !t.numbered || !t.hasShapes() {
		return false
	}
	numbers, words := false, false
	for place := 1; place < t.width; place++ {
		cells := slices.DeleteFunc(t.column(place), isMissing)
		numbers, words = numbers || all(cells, isNumber), words || len(cells) > 0 && !all(cells, isNumber)
	}
	return (!numbers || !words) && !slices.ContainsFunc(t.sample, func(row sampleRow) bool {
		return slices.ContainsFunc(row.cells, func(cell string) bool { return isDateOrClock(cell) || isFraction(cell) })
	})
}

// isRagged reports whether more than the odd row is of another length than the rest.
func (t *table) isRagged() bool {
	lengths := map[int]int{0: 0}
	for _, row := range t.sample {
		lengths[filled(slices.DeleteFunc(slices.Clone(row.cells), isMissing))]++
	}
	return 5*slices.Max(slices.Collect(maps.Values(lengths))) < 4*len(t.sample)
}

// kindsNamed proposes the other kinds whose columns the header names.
func (t *table) kindsNamed() (edits []edit) {
	for _, kind := range []string{basketsKind, messagesKind, edgesKind, labelsKind} {
		if kind != t.kind && !t.numbered && hasRoles(t.names, usualRoles(kind)) && (kind != labelsKind || edits == nil && t.kind == edgesKind) {
			edits = append(edits, withKind(kind))
		}
	}
	return edits
}

// anyOtherReading doubts the names too.
func (t *table) anyOtherReading() []edit {
	unchosen := t.required(func(i int) bool { return t.roles[i].choice == "" })
	for _, i := range unchosen {
		t.places[i] = -1
	}
	edits := t.kindsNamed()
	if t.names == nil && t.kind != messagesKind {
		edits = append(edits, withKind(messagesKind))
	}
	return append(edits, t.proposals(unchosen)...)
}

// proposals returns the ways to give free columns to some roles, the likeliest first.
func (t *table) proposals(roles []int) []edit {
	type way struct {
		places []int
		rank   int
	}
	ways := []way{{}}
	for n, i := range roles {
		var longer []way
		for rank, place := range t.candidates(t.roles[i]) {
			for _, w := range ways {
				// The two ends of an edge are offered in the file's order only.
				if !slices.Contains(w.places, place) && (n == 0 || t.roles[i].partners == nil || w.places[n-1] < place) {
					longer = append(longer, way{append(slices.Clone(w.places), place), w.rank + rank})
				}
			}
		}
		slices.SortStableFunc(longer, func(a, b way) int { return a.rank - b.rank })
		ways = longer[:min(len(longer), maxTrials)]
	}
	if t.kind == edgesKind && len(roles) > 1 { // Further pairs would mix one end with a column of another sort.
		ways = ways[:min(len(ways), 1)]
	}
	var edits []edit
	for _, w := range ways {
		edits = append(edits, func(a *Answer) {
			for n, i := range roles {
				withColumn(t.roles[i].flag, t.reference(w.places[n]))(a)
			}
			if t.kind == basketsKind && t.places[timeValue] < 0 && a.Options.Time == "" {
				if place := t.firstFree(isDate); place >= 0 {
					a.Options.Time = t.reference(place)
				}
			}
		})
	}
	return edits
}

// candidates returns the free columns that suit a role, the best first.
func (t *table) candidates(r role) []int {
	if r.suits == nil {
		return nil
	}
	places, scores, best := t.free(), map[int]int{}, 0
	for _, place := range places {
		scores[place] = unsuited
		if len(t.column(place)) > 0 {
			scores[place] = r.suits(t, place)
		}
		best = max(best, scores[place])
	}
	// The unlikely are offered only for want of better.
	places = slices.DeleteFunc(places, func(place int) bool { return scores[place] < min(best, 1) })
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return places
}
