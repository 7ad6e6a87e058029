package graphfile

import (
	"fmt"
	"strings"
	"time"

	"github.com/rrwd/rrwd"
)

// Describe spells a value for a person, shortened and safe to print.
func Describe(value Value) string {
	var parts []string
	add := func(given bool, format string, args ...any) {
		if given {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	switch v := value.(type) {
	case rrwd.Edge:
		lone := v.Source == v.Target && v.Weight == 0
		add(lone, "vertex %.40q", v.Source)
		add(!lone, "%.40q to %.40q, weight %v", v.Source, v.Target, v.Weight)
	case rrwd.BasketItem:
		add(true, "basket %.40q has %.40q", v.Basket, v.Item)
		add(!v.At.IsZero(), "at %s", v.At.Format(time.DateTime))
		add(v.Weight > 0, "weight %d", v.Weight)
	case rrwd.Message:
		add(true, "%.40q wrote %.40q", v.Author, v.Text)
		add(!v.At.IsZero(), "at %s", v.At.Format(time.DateTime))
		add(v.ID != "", "id %.40q", v.ID)
	case rrwd.Label:
		add(true, "%.40q is called %.40q", v.Vertex, v.Label)
	}
	return strings.Join(parts, ", ")
}

// noteFirst keeps the descriptions that an [Answer] shows.
func noteFirst[T Value](first []string, value T) []string {
	if len(first) < 2 {
		return append(first, Describe(value))
	}
	return first
}
