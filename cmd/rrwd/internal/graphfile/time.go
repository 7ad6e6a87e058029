package graphfile

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

func timeRole(opts Options) role {
	return role{
		flag: "time", choice: opts.Time, optional: true, suits: suitsTime,
		guess: func(t *table) int { return t.firstFree(isTime) },
		names: slices.Concat(
			usualNames("timestamp datetime ts at createdat orderedat created datecreated unixtime epoch when", "utc", ""),
			usualNames("order invoice purchase transaction event visit", "timestamp", "datetime", "date", "time"),
			[]string{"date", "time"}, // of the two, the date is the one that can stand alone
		),
	}
}

func isTime(cell string) bool {
	if len(cell) < len("1/2/06") || !strings.ContainsAny(cell, "0123456789") {
		return false
	}
	readings, _ := timeReadings("")
	return slices.ContainsFunc(readings, func(read reading[time.Time]) bool {
		_, ok := read(cell)
		return ok
	})
}

// times reads the times of one column. One without a zone is in UTC.
type times struct {
	convention[time.Time]
	lastCell string // the rows of a basket share their time
	last     time.Time
}

func newTimes(opts Options, ahead iter.Seq[string]) (*times, error) {
	readings, err := timeReadings(opts.TimeFormat)
	return &times{convention: convention[time.Time]{readings: readings, equal: time.Time.Equal, ahead: ahead}}, err
}

// times reads the column of a role, together with the next if that holds the time of day to its date.
func (t *table) times(role int) (*times, error) {
	place, isLayout := t.places[role], strings.Contains(t.opts.TimeFormat, "06")
	if !isLayout && slices.Contains(t.free(), place+1) && all(t.column(place+1), clockTime.MatchString) &&
		all(t.column(place), func(cell string) bool { return isDate(cell) && isDate(cell+" 10:00") }) {
		t.clock = place + 1
		t.report()
	}
	return newTimes(t.opts, t.ahead(role))
}

func withTimeFormat(format string) edit { return func(a *Answer) { a.Options.TimeFormat = format } }

// parse returns the time in a cell: zero if it is empty.
func (t *times) parse(cell string) (time.Time, error) {
	switch cell {
	case "":
		return time.Time{}, nil
	case t.lastCell:
		return t.last, nil
	}
	at, err := t.read(cell)
	switch {
	case errors.Is(err, errAmbiguous):
		return at, ask(fmt.Errorf("time %.40q could have the day or the month first; say --time-format dmy or --time-format mdy", cell),
			withTimeFormat("dmy"), withTimeFormat("mdy"))
	case err != nil && isTime(cell):
		return at, fmt.Errorf("time %.40q is not spelled like the rest of the column; see --time-format", cell)
	case err != nil && zoneName.MatchString(cell) && !strings.Contains(cell, "GMT"):
		return at, fmt.Errorf("time %.40q names a zone, and such names are ambiguous; replace it with an offset such as -05:00", cell)
	case err != nil:
		edits := []edit{withColumn("time", NoColumn)}
		if days, _ := withDecimalPoint(strings.Replace(cell, ",", ".", 1)); 30_000 < days && days < 60_000 { // 1982 to 2064
			edits = slices.Insert(edits, 0, withTimeFormat("excel"))
		}
		return at, badRow(fmt.Errorf("time %.40q is in no known spelling; set --time-format (%s), or say --time %s", cell, timeFormats, NoColumn), edits...)
	}
	t.lastCell, t.last = cell, at.UTC()
	return t.last, nil
}

var zoneName = regexp.MustCompile(`:\d\d.* [A-Z]{2,4}T\b`)

const timeFormats = "dmy, mdy, unix, unix-ms, excel, or a layout such as '2006-01-02 15:04'"

func timeReadings(format string) ([]reading[time.Time], error) {
	var one reading[time.Time]
	switch format {
	case "":
		return []reading[time.Time]{usualTime(dayFirst), usualTime(monthFirst)}, nil
	case "dmy":
		one = usualTime(dayFirst)
	case "mdy":
		one = usualTime(monthFirst)
	case "unix":
		one = countSince(0, time.Second)
	case "unix-ms":
		one = countSince(0, time.Millisecond)
	case "excel":
		one = countSince(time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Unix(), 24*time.Hour)
	default:
		if !strings.Contains(format, "06") {
			return nil, fmt.Errorf("--time-format %q is none of %s", format, timeFormats)
		}
		hasOffset := strings.Contains(format, "-07") || strings.Contains(format, "Z07")
		one = func(cell string) (time.Time, bool) {
			at, err := time.ParseInLocation(format, cell, time.UTC)
			zone, _ := at.Zone() // package time takes any name for UTC
			return at, err == nil && (hasOffset || zone == "UTC" || zone == "GMT")
		}
	}
	return []reading[time.Time]{one}, nil
}

// countSince reads a number of units since an epoch, given in Unix seconds.
func countSince(epoch int64, unit time.Duration) reading[time.Time] {
	const year10000 = 253402300800
	return func(cell string) (time.Time, bool) {
		count, ok := plainNumber(strings.Replace(cell, ",", ".", 1))
		seconds := float64(epoch) + count*unit.Seconds()
		return time.UnixMicro(int64(math.Round(seconds * 1e6))), ok && math.Abs(seconds) < year10000
	}
}

// unixTime tells the unit by the size. Only 1980 to 2040 counts, or any id would.
func unixTime(cell string) (time.Time, bool) {
	const earliest, latest = 315532800, 2208988800
	if count, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
		for unit := time.Second; unit > 0; unit /= 1000 {
			if seconds := count * unit.Seconds(); earliest <= seconds && seconds < latest {
				return countSince(0, unit)(cell)
			}
		}
	}
	return time.Time{}, false
}
