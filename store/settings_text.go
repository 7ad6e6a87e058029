package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

// A Setting is one of the [Settings] as a person reads it.
type Setting struct{ Name, Value, Meaning string }

type settingField struct {
	name    string
	value   any // points into the Settings
	meaning string
}

// List returns every setting.
func (s *Settings) List() []Setting {
	var list []Setting
	for _, field := range s.fields() {
		list = append(list, Setting{field.name, fmt.Sprint(reflect.ValueOf(field.value).Elem()), field.meaning})
	}
	return list
}

// Set changes the setting with a name to a value given as text.
func (s *Settings) Set(name, value string) error {
	if name == "clock" {
		if s.AutoClock = value == "auto"; s.AutoClock {
			return nil
		}
	}
	var names []string
	for _, field := range s.fields() {
		if names = append(names, field.name); field.name != name {
			continue
		}
		if want, err := parseSetting(field.value, value); err != nil {
			return fmt.Errorf("%w: %s must be %s, not %q", ErrInvalid, name, want, value)
		}
		return nil
	}
	return fmt.Errorf("%w: there is no setting %q, only %s", ErrInvalid, name, strings.Join(names, ", "))
}

// json is text because a pool that does not describe its statements cannot encode a struct.
func (s Settings) json() string {
	text, _ := json.Marshal(s) // valid settings always encode
	return string(text)
}

// parseSetting stores text in a field, and says what such text has to be.
func parseSetting(field any, text string) (want string, err error) {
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
	}
	reflect.ValueOf(field).Elem().SetString(text)
	return "", nil
}

// A Duration is a length of time that may be written in days too, as "1d12h". Zero is "off": no limit.
type Duration time.Duration

func (d Duration) String() string {
	const day = Duration(24 * time.Hour)
	if d == 0 {
		return "off"
	} else if d%day == 0 {
		return fmt.Sprintf("%dd", d/day) // and not in weeks
	}
	return str2duration.String(time.Duration(d))
}

// MarshalText writes the duration as String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what String writes.
func (d *Duration) UnmarshalText(text []byte) error {
	if string(text) == "off" {
		*d = 0
		return nil
	}
	parsed, err := str2duration.ParseDuration(string(text))
	if *d = Duration(parsed); err == nil && parsed == 0 {
		return errors.New("a duration of 0 could mean either no time or no limit")
	}
	return err
}
