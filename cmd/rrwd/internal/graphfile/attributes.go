package graphfile

import (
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
