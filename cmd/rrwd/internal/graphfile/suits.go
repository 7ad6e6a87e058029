package graphfile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The functions here score how well a column's first cells suit a role. They choose and order the
// answers to a question, and never settle one.

// unsuited is the score of a column that is not worth offering. One that scores 0 is unlikely.
const unsuited = -1

var clockTime = regexp.MustCompile(`(?i)^\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?$`)

func isDate(cell string) bool        { return !isPlainNumber(cell) && isTime(cell) }
func isDateOrClock(cell string) bool { return clockTime.MatchString(cell) || isDate(cell) }

func isFraction(cell string) bool {
	cell = strings.Trim(cell, "$€£ ")
	return strings.ContainsAny(cell, ".,") && isNumber(cell)
}

// isMeasure reports whether a cell looks like a quantity, a rating or a price.
func isMeasure(cell string) bool {
	return isFraction(cell) || len(strings.TrimPrefix(cell, "-")) <= 2 && isNumber(cell)
}

// counts reports whether the cells are consecutive numbers.
func counts(cells []string) bool {
	first, err := strconv.Atoi(cellAt(cells, 0))
	for i, cell := range cells {
		if cell != strconv.Itoa(first+i) {
			return false
		}
	}
	return err == nil
}

func distinct(cells []string) int { return len(slices.Compact(slices.Sorted(slices.Values(cells)))) }

var measureName = regexp.MustCompile(`(?i)quantity|qty|price|amount|total|cost|score$|rating$|likes$|replies$|(?:^|[ _.])count$`)

// suitsKey prefers a column with many different values.
func suitsKey(t *table, place int) int {
	cells := t.column(place)
	switch {
	case 4*len(cells) < 3*len(t.sample), all(cells, isDateOrClock), all(cells, isMark) && !all(cells, isDigits),
		all(cells, isMeasure) && slices.ContainsFunc(cells, isFraction), slices.ContainsFunc(cells, isList),
		measureName.MatchString(cellAt(t.names, place)):
		return unsuited
	case all(cells, isMeasure), all(cells, isTime), len(cells) > 2 && (counts(cells) || distinct(cells) == 1):
		return 0
	}
	return distinct(cells)
}

// suitsEnd prefers a column whose keys another column has too.
func suitsEnd(t *table, place int) int {
	score, cells := min(suitsKey(t, place), 1), t.column(place)
	for _, other := range t.free() {
		if score >= 0 && other != place && slices.ContainsFunc(t.column(other), func(key string) bool { return slices.Contains(cells, key) }) {
			return score + 1
		}
	}
	return score
}

// suitsBasket counts the values that fill several rows in one run, as the lines of an order do.
func suitsBasket(t *table, place int) (score int) {
	if suitsKey(t, place) == unsuited {
		return unsuited
	}
	cells := t.column(place)
	runs := slices.Compact(slices.Clone(cells))
	if len(runs) == 1 || 10*distinct(runs) < 9*len(runs) {
		return 0
	}
	for i := 1; i < len(cells); i++ {
		if cells[i] == cells[i-1] && (i == 1 || cells[i] != cells[i-2]) {
			score++
		}
	}
	return score
}

func suitsItem(t *table, place int) int {
	if cells := t.column(place); all(cells, isList) {
		return distinct(cells)
	}
	return suitsKey(t, place)
}

func suitsAuthor(t *table, place int) int {
	if cells := t.column(place); len(cells) > 2 && distinct(cells) == 1 || suitsText(t, place) >= 2*len(cells) {
		return unsuited
	}
	return suitsKey(t, place)
}

// suitsText counts the words after the first of each cell.
func suitsText(t *table, place int) (score int) {
	cells := t.column(place)
	if all(cells, isNumber) || all(cells, isDateOrClock) {
		return unsuited
	}
	for _, cell := range cells {
		score += strings.Count(cell, " ")
	}
	return score
}

func suitsTime(t *table, place int) int {
	switch cells := t.column(place); {
	case all(cells, isDate):
		return 1
	case all(cells, isTime):
		return 0
	}
	return unsuited
}

var notAWeight = regexp.MustCompile(`(?i:(?:^|[^a-z])(?:id|year|time|timestamp|date|index)$)|[a-z]I[dD]$`)

func suitsWeight(t *table, place int) int {
	cells := t.column(place)
	if !all(cells, isNumber) || all(cells, isTime) || notAWeight.MatchString(cellAt(t.names, place)) || place == 0 && len(cells) > 1 && counts(cells) {
		return unsuited
	}
	return 1
}
