package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rrwd/rrwd/crowd"
)

// A row describes one setting, and is bound to its field in one [Settings] value.
type row struct {
	name, help string
	rebuilds   bool // a change makes the next update compute every walk anew
	field      any  // a pointer
	value      func() any
	reset      func()
	check      func() (wanted string)
}

// A check says what a value has to be, or returns "" if the value is fine.
type check[T any] func(T) (wanted string)

// define makes a row. With a nil check, any value is fine.
func define[T any](name string, field *T, byDefault T, valid check[T], help string) row {
	return row{
		name: name, help: help, field: field,
		value: func() any { return *field },
		reset: func() { *field = byDefault },
		check: func() string {
			if valid == nil {
				return ""
			}
			return valid(*field)
		},
	}
}

// rebuilding marks a setting that the stored walks or clusters depend on.
func rebuilding(r row) row {
	r.rebuilds = true
	return r
}

// quoted returns the value as an error shows it.
func (r row) quoted() string {
	if text, isText := r.value().(string); isText {
		return fmt.Sprintf("%q", text)
	}
	return fmt.Sprint(r.value())
}

// unless returns the result of a check: "" if the value is fine, or else what it has to be.
func unless(fine bool, format string, args ...any) string {
	if fine {
		return ""
	}
	return fmt.Sprintf(format, args...)
}

func between[T cmp.Ordered](lowest, highest T) check[T] {
	return func(value T) string { return unless(value >= lowest && value <= highest, "%v to %v", lowest, highest) }
}

func oneOf(values ...string) check[string] {
	return func(value string) string {
		last := len(values) - 1
		return unless(slices.Contains(values, value), "%s or %s", strings.Join(values[:last], ", "), values[last])
	}
}

func atLeast(shortest Duration) check[Duration] {
	return func(d Duration) string { return unless(d >= shortest, "at least %s", shortest) }
}

func offOrAtLeast(shortest Duration) check[Duration] {
	return func(d Duration) string { return unless(d == 0 || d >= shortest, "at least %s, or off", shortest) }
}

func (s *Settings) spansSnapshots(d Duration) string {
	return unless(d >= s.SnapshotEvery && d/maxSnapshots <= s.SnapshotEvery, "1 to %d times snapshot_every (%s)", maxSnapshots, s.SnapshotEvery)
}

func hasAWord(keywords string) string {
	return unless(keywords == "" || len(crowd.Tokeniser{}.Terms(keywords)) > 0, "words of two or more characters")
}

// zeroOrSeveral keeps an alert from repeating what only one or two authors wrote.
func zeroOrSeveral(n int) string {
	if n == 0 || n >= 3 {
		return ""
	}
	return "0, or at least 3"
}
