package graphfile

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// A condition is one --where.
type condition struct {
	column string
	place  int
	holds  func(cell string) (bool, error)
}

var conditionSyntax = regexp.MustCompile(`(?s)^\s*(.+?)\s*(!=|!~|<=|>=|==|=|~|<|>)\s*(.*?)\s*$`)

func parseCondition(text string) (condition, error) {
	parts := conditionSyntax.FindStringSubmatch(text)
	if parts == nil {
		return condition{}, fmt.Errorf("--where %q is not a column, one of = != ~ !~ < <= > >=, and a value", text)
	}
	c, operator, value := condition{column: parts[1]}, parts[2], parts[3]
	wanted := operator[0] != '!'
	switch operator {
	case "=", "==", "!=":
		if len(value) > 1 && (value[0] == '"' || value[0] == '\'') && strings.HasSuffix(value, value[:1]) {
			value = value[1 : len(value)-1]
		}
		c.holds = func(cell string) (bool, error) { return (cell == value) == wanted, nil }
	case "~", "!~":
		pattern, err := regexp.Compile(value)
		if err != nil {
			return c, fmt.Errorf("--where %q: %w", text, err)
		}
		c.holds = func(cell string) (bool, error) { return pattern.MatchString(cell) == wanted, nil }
	default:
		bound, ok := plainNumber(value)
		if !ok {
			return c, fmt.Errorf("--where %q: %s takes a number", text, operator)
		}
		c.holds = func(cell string) (bool, error) { return compareCell(cell, operator, bound) }
	}
	return c, nil
}

// compareCell needs the decimal mark only where it changes the outcome. An empty cell passes no comparison.
func compareCell(cell, operator string, bound float64) (bool, error) {
	outcomes := convention[bool]{equal: func(a, b bool) bool { return a == b }}
	for _, read := range []reading[float64]{withDecimalPoint, withDecimalComma} {
		outcomes.readings = append(outcomes.readings, func(cell string) (bool, bool) {
			number, ok := read(cell)
			return strings.IndexByte(operator, "<=>"[cmp.Compare(number, bound)+1]) >= 0, ok
		})
	}
	holds, err := outcomes.read(cell)
	if err != nil && cell != "" {
		return false, fmt.Errorf("--where cannot compare %.40q with %v, since it is %w as a number", cell, bound, err)
	}
	return holds && cell != "", nil
}

// placeConditions finds the columns that --where names.
func (t *table) placeConditions() error {
	for _, text := range t.opts.Where {
		c, err := parseCondition(text)
		if err != nil {
			return err
		}
		if c.place, err = t.chosen(role{flag: "where", choice: c.column}); err != nil {
			return err
		}
		t.conditions = append(t.conditions, c)
	}
	return nil
}

func (t *table) passes(cells []string) (bool, error) {
	for _, c := range t.conditions {
		if holds, err := c.holds(cellAt(cells, c.place)); !holds {
			return false, err
		}
	}
	return true, nil
}
