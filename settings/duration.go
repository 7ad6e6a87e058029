package settings

import (
	"errors"
	"fmt"
	"time"

	"github.com/xhit/go-str2duration/v2"
)

// A Duration is a length of time that may be written in days too, as "1d12h". Zero is "off": no limit.
type Duration time.Duration

func (d Duration) String() string {
	switch {
	case d == 0:
		return "off"
	case d%day == 0:
		return fmt.Sprintf("%dd", d/day) // the library would use weeks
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
	if err == nil && parsed == 0 {
		return errors.New("a duration of 0 could mean either no time or no limit")
	}
	*d = Duration(parsed)
	return err
}

// Before returns the time before which things are older than the duration. If that is off, none are.
func (d Duration) Before(now time.Time) time.Time {
	if d == 0 {
		return time.Date(-4712, 1, 1, 0, 0, 0, 0, time.UTC) // about where PostgreSQL's times begin
	}
	return now.Add(-time.Duration(d))
}
