package graphfile

import (
	"slices"
	"strings"
	"unicode"
)

// A role is what a column means to a reader.
type role struct {
	flag     string   // without dashes; empty if the user cannot choose the column
	choice   string   // the flag's value: a name, a number or NoColumn
	names    []string // usual names, simplified, the likeliest first
	partners []string // if set, the name that goes with each of names
	optional bool
	spare    bool // left empty rather than refused if it is an object or a list
	prose    bool // cleaned rather than refused if it is no valid Unicode
	// guess places an optional role in a file without a header, or returns -1.
	guess func(rows []sampleRow) (int, error)
}

// usualNames spells each of the stems with each of the endings.
func usualNames(stems string, endings ...string) (names []string) {
	for stem := range strings.FieldsSeq(stems) {
		for _, ending := range endings {
			names = append(names, stem+ending)
		}
	}
	return names
}

// simplify makes "Order ID", "order_id" and "#orderId" one name.
func simplify(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (r role) wantsName() bool {
	return r.choice != "" && r.choice != NoColumn && !isDigits(r.choice)
}

// find returns the place of the role's name in a header, or -1. A name whose
// partner is there too comes first: in "from,to,source" the source is "from".
func (r role) find(header []string) int {
	names, partners := r.names, r.partners
	if r.wantsName() {
		if place := slices.Index(header, r.choice); place >= 0 {
			return place
		}
		names, partners = []string{simplify(r.choice)}, nil
	}
	simple := make([]string, len(header))
	for place, name := range header {
		simple[place] = simplify(name)
	}
	unpaired := -1
	for i, name := range names {
		switch place := slices.Index(simple, name); {
		case place < 0 || name == "":
		case partners == nil || slices.Contains(simple, partners[i]):
			return place
		case unpaired < 0:
			unpaired = place
		}
	}
	return unpaired
}

// namesRoles reports whether the cells are a header with every required role.
func namesRoles(cells []string, roles []role) bool {
	return !slices.ContainsFunc(cells, isPlainNumber) && hasRoles(cells, roles)
}

func hasRoles(cells []string, roles []role) bool {
	return !slices.ContainsFunc(roles, func(r role) bool { return !r.optional && r.find(cells) < 0 })
}

func flagsOf(roles []role) string {
	var flags []string
	for _, r := range roles {
		if !r.optional {
			flags = append(flags, "--"+r.flag)
		}
	}
	return strings.Join(flags, " and ")
}
