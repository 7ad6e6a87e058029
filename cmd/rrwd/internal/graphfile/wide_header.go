package graphfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	itemHeading     = regexp.MustCompile(`(?i)^(?:(?:item|product|target|neighbou?r)(?:\(s\)|s)?[ _]?\d*|(?-i:V|X|Column ?)\d+)$`)
	numberedHeading = regexp.MustCompile(`(?i)^(?:item|product|target|neighbou?r|(?-i:V|X|Column))[ _]?\d+$`)
	firstHeading    = regexp.MustCompile(`(?i)^(?:item|product)[ _]?0*[01]$`)
)

// wideHeader returns the row that is the header of a wide file, or -1, and the columns that hold no
// items, such as a count or an id.
func (s sample) wideHeader(in *input, opts Options) (at int, unused map[int]bool, err error) {
	if opts.NoHeader || len(s.rows) == 0 {
		return -1, nil, nil
	}
	if numbersColumns(s.rows[0], s.rows[1:]) {
		return 0, map[int]bool{0: s.rows[0].cells[0] == ""}, nil
	}
	if at = s.itemHeader(); at < 0 && !opts.Header {
		return -1, nil, s.refuseTitle(in)
	}
	at, unused = max(at, 0), map[int]bool{}
	header := s.rows[at]
	if slices.ContainsFunc(header.cells, numberedHeading.MatchString) {
		// Repeats get renamed as "Item,Item2,Item3", but beside "Item 1" a plain "Items" may be a count.
		mayCount := slices.ContainsFunc(header.cells, firstHeading.MatchString)
		for place, name := range header.cells {
			counts := mayCount && !numberedHeading.MatchString(name) && holdsCounts(s.rows[at+1:], place)
			// An unnamed first column is an index; a later one is padding.
			if (counts || !itemHeading.MatchString(name)) && (name != "" || place == 0) {
				unused[place], in.Unused = true, append(in.Unused, cmp.Or(name, "1"))
			}
		}
	}
	return at, unused, nil
}

// holdsCounts reports whether a column could say how many items each row has.
func holdsCounts(rows []sampleRow, place int) bool {
	return !slices.ContainsFunc(rows, func(row sampleRow) bool {
		count, err := strconv.Atoi(cellAt(row.cells, place))
		return filled(row.cells) > 0 && (err != nil || count >= filled(row.cells))
	})
}

// itemHeader finds a row such as "TID,Item 1,Item 2", unless those are items elsewhere, or returns -1.
func (s sample) itemHeader() int {
	hasHeading := func(row sampleRow) bool { return slices.ContainsFunc(row.cells, itemHeading.MatchString) }
	at := slices.IndexFunc(s.rows, hasHeading)
	if at < 0 || slices.ContainsFunc(s.rows[at+1:], hasHeading) {
		return -1
	}
	cells := s.rows[at].cells
	numbered := len(slices.DeleteFunc(slices.Clone(cells), func(name string) bool { return !numberedHeading.MatchString(name) }))
	belowTitles := !slices.ContainsFunc(s.rows[:at], func(row sampleRow) bool { return filled(row.cells) >= filled(cells) })
	if at == 0 && all(cells, itemHeading.MatchString) || numbered > 1 && belowTitles {
		return at
	}
	return -1
}

func (s sample) refuseTitle(in *input) error {
	title := s.rowsAboveGap()
	if title == nil && s.startsUnlikeItems() {
		title = s.rows[:1]
	}
	if title == nil {
		return nil
	}
	in.row = title[0].first
	last := title[len(title)-1].last
	return ask(fmt.Errorf("%.60q could be a title or data; say --skip %d or --no-header", strings.TrimRight(s.join(title[0]), s.delimiter), last),
		func(a *Answer) { a.Options.Skip = last }, withNoHeader)
}

// startsUnlikeItems reports whether the first row is words above nothing but
// numbers, or one cell of several words, more than any item has.
func (s sample) startsUnlikeItems() bool {
	const titleWords = 3
	var items []string
	for _, row := range s.rows[1:] {
		items = append(items, row.cells...)
	}
	first := s.rows[0].cells
	words := len(strings.Fields(cellAt(first, 0)))
	return filled(first) == 1 && words >= titleWords && all(items, func(item string) bool { return len(strings.Fields(item)) < words }) ||
		strings.ContainsFunc(s.join(s.rows[0]), unicode.IsLetter) && all(items, isDigits)
}

// rowsAboveGap returns the leading rows of one cell if they alone are set off
// from the rest, as a title is.
func (s sample) rowsAboveGap() (title []sampleRow) {
	for i := 1; i < len(s.rows); i++ {
		if s.rows[i].first == s.rows[i-1].last+1 {
			continue
		}
		if title != nil || slices.ContainsFunc(s.rows[:i], func(row sampleRow) bool { return len(row.cells) == 0 || filled(row.cells[1:]) > 0 }) {
			return nil
		}
		title = s.rows[:i]
	}
	return title
}
