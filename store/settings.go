package store

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/rrwd/rrwd/rrw"
)

// Settings are the options that live in a schema.
type Settings struct {
	// Walks is the number of walks that start at each vertex, from 1 to 1,000.
	Walks int `json:"walks"`
	// Seed chooses which walks are taken.
	Seed int64 `json:"seed"`
	// Directed says that an edge leads only from its source to its target.
	Directed bool `json:"directed"`
	// MinLevel is the level of the clusters view and the default of same_cluster, from 0 to 10.
	MinLevel int `json:"min_level"`
}

// maxWalks keeps the steps of one vertex's walks countable in two bytes.
const maxWalks = 1000

// A Setting is one of the [Settings] as a person reads it.
type Setting struct{ Name, Value, Meaning string }

type settingField struct {
	name    string
	value   any // points into the Settings
	meaning string
}

func (s *Settings) fields() []settingField {
	return []settingField{
		{"walks", &s.Walks, "walks from each vertex"},
		{"seed", &s.Seed, "chooses the walks"},
		{"directed", &s.Directed, "whether an edge leads one way only"},
		{"min_level", &s.MinLevel, "level of the clusters view, 0 to 10; higher is tighter"},
	}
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
	var names []string
	for _, field := range s.fields() {
		if names = append(names, field.name); field.name != name {
			continue
		}
		if want := parseSetting(field.value, value); want != "" {
			return fmt.Errorf("%w: %s must be %s, not %q", ErrInvalid, name, want, value)
		}
		return nil
	}
	return fmt.Errorf("%w: there is no setting %q, only %s", ErrInvalid, name, strings.Join(names, ", "))
}

// parseSetting stores text in a field, or returns what the text should have been.
func parseSetting(field any, text string) (want string) {
	var err error
	switch field := field.(type) {
	case *int:
		want = "a whole number"
		*field, err = strconv.Atoi(text)
	case *int64:
		want = "a whole number"
		*field, err = strconv.ParseInt(text, 10, 64)
	case *bool:
		want = "true or false"
		*field, err = strconv.ParseBool(text)
	}
	if err == nil {
		return ""
	}
	return want
}

// Validate reports a setting that is out of its range.
func (s *Settings) Validate() error {
	if s.Walks < 1 || s.Walks > maxWalks {
		return fmt.Errorf("%w: walks must be 1 to %d, not %d", ErrInvalid, maxWalks, s.Walks)
	}
	return ValidateLevel(s.MinLevel)
}

// ValidateLevel reports a level that is out of range.
func ValidateLevel(level int) error {
	if level < 0 || level > rrw.Levels {
		return fmt.Errorf("%w: min_level must be 0 to %d, not %d", ErrInvalid, rrw.Levels, level)
	}
	return nil
}

// NeedsBuild reports whether the stored walks and clusters do not follow the settings.
func (s *State) NeedsBuild() bool {
	return s.Built == nil || *s.Built != s.Settings
}
