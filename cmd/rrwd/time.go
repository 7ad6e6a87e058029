package main

import (
	"errors"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func parseTime(text string) (time.Time, error) {
	if at, ok := graphfile.ParseTime(text); ok {
		return at, nil
	}
	return time.Time{}, errors.New("it must be a time such as 2024-03-09, '2024-03-09 14:00' or 2024-03-09T14:00:00+01:00")
}

func utc(t time.Time) string { return t.UTC().Format(time.DateTime) }

func describeTime(t *time.Time) string {
	if t == nil {
		return "never"
	}
	return utc(*t) + " UTC (" + humanize.Time(*t) + ")"
}
