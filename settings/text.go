package settings

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rrwd/rrwd/internal/fault"
)

// A Setting is one of the [Settings] as a person reads it.
type Setting struct{ Name, Value, Meaning string }

// List returns every setting.
func (s *Settings) List() (list []Setting) {
	for _, row := range s.table() {
		list = append(list, Setting{row.name, fmt.Sprint(row.value()), row.help})
	}
	return list
}

// Set changes the setting with a name to a value given as text. [Settings.Validate] checks its range.
func (s *Settings) Set(name, value string) error {
	if name == "clock" {
		s.AutoClock = value == autoClock
		if s.AutoClock {
			return nil
		}
	}
	var names []string
	for _, row := range s.table() {
		if row.name == name {
			wanted, err := parse(row.field, value)
			return fault.Require(err == nil, "%s must be %s, not %q", name, wanted, value)
		}
		names = append(names, row.name)
	}
	return fault.Invalid("there is no setting %q, only %s", name, strings.Join(names, ", "))
}

// parse stores text in a field, and says what such text has to be.
func parse(field any, text string) (wanted string, err error) {
	switch field := field.(type) {
	case *int:
		*field, err = strconv.Atoi(text)
		return "a whole number", err
	case *int64:
		*field, err = strconv.ParseInt(text, 10, 64)
		return "a whole number", err
	case *float64:
		*field, err = strconv.ParseFloat(text, 64)
		return "a number", err
	case *bool:
		*field, err = strconv.ParseBool(text)
		return "true or false", err
	case *Duration:
		return "a duration such as 90m, 24h or 30d, or off", field.UnmarshalText([]byte(text))
	case *string:
		*field = text
		return "text", nil
	}
	panic(fmt.Sprintf("a setting has the type %T, which parse lacks", field))
}
