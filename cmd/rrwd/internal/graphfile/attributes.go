package graphfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// attributes are the named values of a node or an edge.
type attributes struct{ names, values []string }

func (a *attributes) add(name, value string) {
	a.names, a.values = append(a.names, name), append(a.values, value)
}

func (a *attributes) get(name string) string { return cellAt(a.values, slices.Index(a.names, name)) }

// pick returns the value of the attribute that plays the role, or "".
func (r role) pick(a attributes) string {
	if r.choice == NoColumn {
		return ""
	}
	return cellAt(a.values, r.find(a.names))
}

// declared notes an attribute that the file says its edges may have, and reports whether that is the
// likeliest weight so far.
func (w *weights) declared(name string) bool {
	if w.role.choice == NoColumn || w.role.find([]string{w.attribute, name}) != 1 {
		return false
	}
	w.attribute = strings.Clone(name)
	return true
}

// parseAmong returns the weight among an edge's attributes. One attribute holds it throughout a file,
// so an edge that lacks that one weighs 1, whatever else it has.
func (w *weights) parseAmong(a attributes) (float64, error) {
	if name, earlier := cellAt(a.names, w.role.find(a.names)), w.attribute; name != earlier && w.declared(name) && earlier != "" {
		return 0, fmt.Errorf("this edge has %.40q, and earlier ones only %.40q; say --weight %.40q or --weight %.40q", name, earlier, name, earlier)
	}
	if w.attribute == "" {
		return w.parse("")
	}
	return w.parse(strings.TrimSpace(a.get(w.attribute)))
}

// networkx ends each line of an edge list with the edge's attributes: {'weight': 2}.
const dictPlace = 2

var pythonDictEntry = regexp.MustCompile(`'([^']*)':\s*(?:(?:np\.\w+|Decimal)\()?'?([^,')}]*)`)

func isPythonDict(cell string) bool {
	return strings.HasPrefix(cell, "{'") || strings.HasPrefix(cell, "{}")
}

func pythonDict(cell string) (a attributes) {
	for _, entry := range pythonDictEntry.FindAllStringSubmatch(cell, -1) {
		a.add(entry[1], entry[2])
	}
	return a
}
