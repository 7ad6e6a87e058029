package graphfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// place gives each role its column, or -1, and reports them. The user's choices come first, then
// usual names, and then position, but only where that leaves nothing to choose.
func (t *table) place() error {
	t.places = slices.Repeat([]int{-1}, len(t.roles))
	t.in.otherwise = t.anyOtherReading
	for _, byUser := range []bool{true, false} {
		for i, r := range t.roles {
			if byUser != (r.choice != "") {
				continue
			}
			place, err := t.chosen(r)
			if err != nil {
				return ask(err, t.proposals([]int{i})...)
			}
			if other := slices.Index(t.places, place); place >= 0 && other >= 0 && byUser {
				return fmt.Errorf("--%s and --%s are the same column", t.roles[other].flag, r.flag)
			} else if other < 0 {
				t.places[i] = place
			}
		}
	}
	for _, step := range []func() error{t.placeConditions, t.placeByPosition, t.checkRivals} {
		if err := step(); err != nil {
			return err
		}
	}
	t.width = max(t.width, slices.Max(t.places)+1)
	t.report()
	return nil
}

// chosen returns the column that the user chose, or else that the header names, or -1.
func (t *table) chosen(r role) (int, error) {
	switch {
	case r.optional && r.choice == NoColumn:
		return -1, nil
	case isDigits(r.choice):
		number, _ := strconv.Atoi(r.choice)
		if number < 1 || number > t.width {
			return -1, fmt.Errorf("--%s %s: the columns are numbered from 1 to %d", r.flag, r.choice, t.width)
		}
		return number - 1, nil
	case r.choice == "":
		return t.named(r), nil
	}
	place := r.find(t.names)
	switch {
	case place < 0 && r.optional && all(t.column(dictPlace), isPythonDict):
		return dictPlace, nil
	case place < 0 && t.names == nil:
		return -1, fmt.Errorf("--%s %q: the file has no header with that name; give the column's number", r.flag, r.choice)
	case place < 0:
		return -1, fmt.Errorf("--%s %q: the columns are %.40q", r.flag, r.choice, t.names)
	case slices.Contains(t.names[place+1:], t.names[place]):
		return -1, fmt.Errorf("two columns are named %.40q; give the number of one to --%s", t.names[place], r.flag)
	}
	return place, nil
}

// named returns the column with the role's likeliest name. A required role passes over empty columns, of which exports have many.
func (t *table) named(r role) int {
	for names := slices.Clone(t.names); !r.optional; {
		place := r.find(names)
		if place < 0 {
			break
		}
		if len(t.column(place)) > 0 {
			return place
		}
		names[place] = ""
	}
	if !r.optional && !r.many && len(t.sample) > 0 && t.width > len(t.roles) {
		return -1
	}
	return r.find(t.names)
}

func (t *table) column(place int) []string { return column(t.sample, place) }

// free returns the columns that no role has, but for the index that pandas and R write.
func (t *table) free() (places []int) {
	for place := range t.width {
		isIndex := t.names != nil && (cellAt(t.names, place) == "" ||
			slices.Contains([]string{"unnamed0", "index", "x", "1"}, simplify(t.names[place])) && place == 0 && counts(t.column(0)))
		if !isIndex && !slices.Contains(t.places, place) {
			places = append(places, place)
		}
	}
	return places
}

// freeNamed returns the free columns that have one of a role's usual names.
func (t *table) freeNamed(role int) []int {
	return slices.DeleteFunc(t.free(), func(place int) bool { return t.roles[role].find([]string{cellAt(t.names, place)}) < 0 })
}

// required returns the roles that need a column and pass a test.
func (t *table) required(test func(i int) bool) (roles []int) {
	for i, r := range t.roles {
		if !r.optional && test(i) {
			roles = append(roles, i)
		}
	}
	return roles
}

// placeByPosition hands the columns that are left to the roles that have none.
func (t *table) placeByPosition() error {
	missing, free, named := t.required(func(i int) bool { return t.places[i] < 0 }), t.free(), slices.Clone(t.places)
	safe := len(missing) <= len(free)
	for n, i := range missing[:min(len(missing), len(free))] {
		t.places[i] = free[n]
		// A key may look like anything, but among more columns than are needed a date is seldom one.
		cells := t.column(free[n])
		if t.roles[i].flag == "time" {
			safe = safe && (t.opts.TimeFormat != "" || len(cells) == 0 || slices.ContainsFunc(cells, isTime))
		} else if len(free) > len(missing) && all(cells, isDateOrClock) || measureName.MatchString(cellAt(t.names, free[n])) && all(cells, isNumber) {
			safe = false
		}
	}
	for i, r := range t.roles {
		if t.names == nil && r.guess != nil && r.choice == "" {
			t.places[i] = r.guess(t)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	otherKinds := t.kindsNamed()
	couldBeKey := func(place int) bool {
		cells := t.column(place)
		if t.kind == edgesKind && t.opts.Weight == NoColumn && t.names == nil && place == 2 {
			return false
		}
		return t.names != nil || len(cells) > 0 && !all(cells, isMeasure) && !all(cells, isTime)
	}
	// KONECT's banner, which declares a direction, vouches for the order of the columns.
	if safe && len(otherKinds) == 0 && (!t.numbered || !t.isRagged()) && (t.in.Direction != "" || !slices.ContainsFunc(t.free(), couldBeKey)) {
		return nil
	}
	t.places = named
	var roles, flags []string
	for _, i := range missing {
		roles, flags = append(roles, t.roles[i].flag), append(flags, "--"+t.roles[i].flag)
	}
	problem := fmt.Errorf("no column is known as the %s; choose with %s", strings.Join(roles, " or the "), strings.Join(flags, " and "))
	if len(otherKinds) > 0 && len(free) > len(missing) {
		return ask(problem, otherKinds...)
	}
	return ask(problem, slices.Concat(otherKinds, t.shapes(missing))...)
}

// firstFree returns the first free column whose cells all fit, or -1.
func (t *table) firstFree(fits func(string) bool) int {
	for _, place := range t.free() {
		if all(t.column(place), fits) {
			return place
		}
	}
	return -1
}

// reference returns what a flag calls a column.
func (t *table) reference(place int) string {
	name := cellAt(t.names, place)
	if name == "" || name == NoColumn || isDigits(name) || strconv.Quote(name) != `"`+name+`"` || !t.isUnique(name) {
		return strconv.Itoa(place + 1)
	}
	return name
}

func (t *table) isUnique(name string) bool {
	return !slices.Contains(t.names[slices.Index(t.names, name)+1:], name)
}

// checkRivals asks where a second column has as good a name for a role, and would give another result.
func (t *table) checkRivals() error {
	for i, r := range t.roles {
		place := t.places[i]
		if place < 0 || r.choice != "" || r.flag == "" || t.names == nil {
			continue
		}
		name := t.names[place]
		for _, other := range t.free() {
			if t.names[other] == name || r.areRivals(name, t.names[other]) && t.tellsApart(other, place, r.optional) {
				return t.askWhich(r, place, other)
			}
		}
	}
	return nil
}

func (t *table) askWhich(r role, places ...int) error {
	problem := fmt.Errorf("the columns %.40q and %.40q could both be the %s; choose with --%[3]s", t.names[places[0]], t.names[places[1]], r.flag)
	if r.suits != nil && r.suits(t, places[0]) < min(r.suits(t, places[1]), 1) {
		places = places[1:]
	}
	return ask(problem, t.withEachColumn(r.flag, places)...)
}

func (t *table) withEachColumn(flag string, places []int) (edits []edit) {
	for _, place := range places {
		edits = append(edits, withColumn(flag, t.reference(place)))
	}
	return edits
}

// tellsApart reports whether a column of keys parts rows that another joins, or one of values differs at all.
func (t *table) tellsApart(other, place int, values bool) bool {
	partners := map[string]string{}
	return slices.ContainsFunc(t.sample, func(row sampleRow) bool {
		a, b := cellAt(row.cells, place), cellAt(row.cells, other)
		if a == "" || b == "" {
			return false
		}
		partners[a] = cmp.Or(partners[a], b)
		return partners[a] != b || values && a != b
	})
}
