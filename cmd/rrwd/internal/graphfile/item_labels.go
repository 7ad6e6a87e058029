package graphfile

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rrwd/rrwd"
)

// maxNames bounds the names that are counted for one item, since a column may differ in every row.
const maxNames = 8

// itemLabels counts the names that a file of baskets gives each item.
type itemLabels map[string]*tally

// A tally has an item's names, the commonest first and of equals the latest.
type tally struct {
	rows  int
	names []nameCount
}

type nameCount struct {
	name string
	rows int
}

// addLabelColumn looks for labels among the columns that no role has taken. It comes last so that
// a column such as "name" cannot change how the rest of the file is read.
func (t *table) addLabelColumn() {
	free := slices.Clone(t.names)
	for _, place := range t.places {
		if place >= 0 && place < len(free) {
			free[place] = ""
		}
	}
	r := role{flag: "label", names: labelNames, optional: true, many: true}
	if r.find([]string{cellAt(t.names, t.places[itemValue])}) == 0 { // The items are names already.
		free = nil
	}
	t.roles, t.places = append(t.roles, r), append(t.places, r.find(free))
	t.report()
}

func (n itemLabels) add(item, name string) {
	if name = strings.TrimSpace(name); name == "" {
		return
	}
	t := n[item]
	if t == nil {
		t = &tally{}
		n[strings.Clone(item)] = t
	}
	at := slices.IndexFunc(t.names, func(c nameCount) bool { return c.name == name })
	if at < 0 {
		at = min(len(t.names), maxNames-1)
		t.names = append(t.names[:at], nameCount{name: strings.Clone(name)})
	}
	t.rows++
	for t.names[at].rows++; at > 0 && t.names[at].rows >= t.names[at-1].rows; at-- {
		t.names[at], t.names[at-1] = t.names[at-1], t.names[at]
	}
}

// summarize counts the labels. It drops those of a column that the user did not choose if most
// repeats of an item disagree, as they do when "name" is the customer's.
func (n itemLabels) summarize(s *Summary, chosen bool) {
	var repeats, agreeing int
	for _, t := range n {
		repeats, agreeing = repeats+t.rows-1, agreeing+t.names[0].rows-1
	}
	if s.NotLabels = !chosen && 2*agreeing < repeats; s.NotLabels {
		clear(n)
	}
	s.Labels = len(n)
	for _, t := range n {
		if !utf8.ValidString(t.names[0].name) {
			s.NotUTF8++
		}
	}
}

// ItemLabels yields the commonest name of each item in a file of baskets, once [Reader.All] has
// ended. A name is cut or cleaned rather than refused, since the baskets matter more.
func (r *Reader[T]) ItemLabels() iter.Seq[rrwd.Label] {
	return func(yield func(rrwd.Label) bool) {
		for _, item := range slices.Sorted(maps.Keys(r.in.itemLabels)) {
			name := r.in.itemLabels[item].names[0].name
			name = strings.ToValidUTF8(strings.ReplaceAll(name[:min(len(name), rrwd.MaxLabelBytes)], "\x00", " "), "")
			if !yield(rrwd.Label{Vertex: item, Label: name}) {
				return
			}
		}
	}
}
