package graphfile

import (
	"regexp"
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
	// beside has vague names that count only if the header also has the name that they map to.
	beside map[string]string
	// rivals are groups of stems, of which none is likelier than another in its group.
	rivals   []string
	optional bool
	many     bool // a cell may be a list
	defining bool // a JSON object without it is an event of another kind, and is counted
	// guess places an optional role in a file without a header, or returns -1.
	guess func(*table) int
	// suits scores a column, to propose it where no name is known.
	suits func(t *table, place int) int
}

// usualRoles has the roles of each kind of table, before any flag.
func usualRoles(kind string) []role {
	switch kind {
	case edgesKind:
		return edgeRoles(Options{})
	case basketsKind:
		return basketRoles(Options{})
	case messagesKind:
		return messageRoles(Options{Time: NoColumn})
	}
	return labelRoles(Options{})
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

// decoration matches the objects that services wrap a record in, and a type after a name.
var decoration = regexp.MustCompile(`^(?:(?:data|post|tweet|commit|record|object|node|value)\.)+|\b:(?:token|float|int|long|double|string)\w*$`)

// simplify makes "Order ID", "order_id", "#orderId", "data.order.id" and "order_id:token" one name.
func simplify(name string) string {
	if strings.ContainsAny(name, ".:") {
		name = decoration.ReplaceAllString(name, "")
	}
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
	places := make(map[string]int, len(header))
	for place, name := range header {
		// Of "id" and "post.id", the outer one is the row's own.
		simple := simplify(name)
		if other, taken := places[simple]; !taken || strings.Count(name, ".") < strings.Count(header[other], ".") {
			places[simple] = place
		}
	}
	unpaired := -1
	for i, name := range names {
		place, found := places[name]
		if _, vouched := places[r.beside[name]]; !found || name == "" || r.beside[name] != "" && !vouched && !r.wantsName() {
			continue
		}
		if partners == nil {
			return place
		}
		if _, paired := places[partners[i]]; paired {
			return place
		} else if unpaired < 0 {
			unpaired = place
		}
	}
	return unpaired
}

// areRivals reports whether b could play the role as well as a: it has another stem of a's group,
// or ends in a likelier name, as user_session does beside user_id.
func (r role) areRivals(a, b string) bool {
	a, b = simplify(a), simplify(b)
	if r.rivals != nil && slices.ContainsFunc(r.names[:max(slices.Index(r.names, a), 0)], func(name string) bool {
		return len(name) > len("item") && strings.HasSuffix(b, name)
	}) {
		return true
	}
	return slices.Contains(r.names, b) && slices.ContainsFunc(r.rivals, func(group string) bool {
		stemOf := func(name string) int {
			return slices.IndexFunc(strings.Fields(group), func(stem string) bool { return strings.HasPrefix(name, stem) })
		}
		return min(stemOf(a), stemOf(b)) >= 0 && stemOf(a) != stemOf(b)
	})
}

// namesRoles reports whether the cells are a header with every required role.
func namesRoles(cells []string, roles []role) bool {
	return !slices.ContainsFunc(cells, isPlainNumber) && hasRoles(cells, roles)
}

func hasRoles(cells []string, roles []role) bool {
	return !slices.ContainsFunc(roles, func(r role) bool { return !r.optional && r.find(cells) < 0 })
}
