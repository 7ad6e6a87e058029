package graphfile

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// A time is cut into a date and a clock, so that each spelling is listed once.
// Dates with dots always have the day first. Zone names other than UTC and GMT
// are left out: they are ambiguous, and package time would take them for UTC.
var (
	dates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "2/Jan/2006", "Jan 2 2006", "January 2 2006",
	}
	dayFirst   = []string{"2/1/2006", "2/1/06", "2-1-2006"}
	monthFirst = []string{"1/2/2006", "1/2/06", "1-2-2006"}
	clocks     = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"}
	zones      = []string{"", "Z07:00", "Z0700", "Z07", "UTC", "GMT", "Z0700UTC"}
	wholes     = []string{"20060102", "20060102150405", "20060102T150405Z0700", "20060102T150405", time.RubyDate, time.ANSIC}

	dateAndClock = regexp.MustCompile(`^(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(.*?)(?:,?[ Tt:](\d\d?:\d\d.*))?$`)
)

// ParseTime reads one time as a file may spell it. It refuses dates such as 01/02/2024, because only
// a whole column can show whether the day comes first.
func ParseTime(text string) (time.Time, bool) { return usualTime(nil)(text) }

// usualTime reads the common spellings, with the given ones for dates such as 01/02/2024.
func usualTime(numericDates []string) reading[time.Time] {
	dates := slices.Concat(numericDates, dates)
	return func(cell string) (time.Time, bool) {
		if at, ok := parseAny(cell, time.RFC3339, time.DateTime); ok {
			return at, true
		}
		if at, ok := unixTime(cell); ok {
			return at, true
		}
		if at, ok := parseAny(cell, wholes...); ok {
			return at, 1900 <= at.Year() && at.Year() < 2100 // or many an id would be a date
		}
		parts := dateAndClock.FindStringSubmatch(strings.Join(strings.Fields(cell), " "))
		day, ok := parseAny(strings.ReplaceAll(parts[1], ",", ""), dates...)
		if !ok || parts[2] == "" {
			return day, ok
		}
		sinceMidnight, ok := parseClock(parts[2])
		return day.Add(sinceMidnight), ok
	}
}

// parseClock returns the time since midnight in UTC.
func parseClock(text string) (time.Duration, bool) {
	text = strings.ToUpper(strings.ReplaceAll(text, " ", ""))
	for _, zone := range zones {
		for _, clock := range clocks {
			if at, ok := parseAny(text, clock+zone); ok {
				return at.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), true
			}
		}
	}
	return 0, false
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}
