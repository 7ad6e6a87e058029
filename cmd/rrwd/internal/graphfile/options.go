package graphfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// NoColumn leaves a column unread, as the weight or time of [Options].
const NoColumn = "none"

// Options settle what a file leaves open. The zero value detects everything.
// Each field stands for the flag of the same name, which errors mention.
type Options struct {
	Only  string // a pattern for the files to read in a folder or an archive
	Sheet string // the name of a workbook's sheet, or a pattern

	Format    Format
	Delimiter string // any text, or "tab", or "space" for runs of blanks
	Header    bool   // the first row names the columns
	NoHeader  bool   // every row is data
	NoQuotes  bool   // a double quote is text like any other
	Skip      int    // lines to pass over before anything is read
	Wide      bool   // each line is one basket, or a vertex and its neighbours
	Matrix    bool   // each column is an item, or a vertex
	Split     string // what parts the items or targets in one cell
	Records   string // the path to the array of rows in JSON

	Where []string // conditions that a row must meet
	// SkipBad, if set, lets bad rows be left out. OnBadRow is told of each, and writes the file of that name.
	SkipBad  string
	OnBadRow func(line int, problem error, cells []string) error

	// Columns, by name, by path or by number from 1. Weight also names an edge
	// attribute in GraphML, GML and networkx edge lists.
	Source, Target, Weight string
	Basket, Item, Time     string
	Label                  string
	Author, Text, ID       string

	Key        string // the node attribute that holds the key, or "id"; in a file of labels, its column
	Decimal    string // "." or ","
	TimeFormat string // dmy, mdy, unix, unix-ms, excel, or a layout of package time

	joined bool // the file is one of several
}

// Validate reports options that no file could satisfy.
func (o Options) Validate() error {
	switch {
	case o.Format != "" && !slices.Contains(readable, o.Format):
		return fmt.Errorf("--format %q is none of %v", o.Format, readable)
	case strings.ContainsAny(o.Delimiter, "\"\r\n"):
		return fmt.Errorf("--delimiter %q holds a quote or a line end", o.Delimiter)
	case o.Header && o.NoHeader:
		return errors.New("--header and --no-header contradict each other")
	case o.Wide && o.Matrix:
		return errors.New("--wide and --matrix contradict each other")
	case o.Wide && (o.TimeFormat != "" || o.Time != "" && o.Time != NoColumn):
		return errors.New("--wide takes each cell for an item; drop it, or --time and --time-format")
	case (o.Wide || o.Matrix) && slices.ContainsFunc([]string{o.Source, o.Target, o.Weight, o.Item, o.Label, o.Split}, func(column string) bool {
		return column != "" && column != NoColumn
	}):
		return errors.New("--wide and --matrix read every column, so they take no --source, --target, --weight, --item, --label or --split")
	case o.Skip < 0:
		return fmt.Errorf("--skip %d is negative", o.Skip)
	case o.Decimal != "" && o.Decimal != "." && o.Decimal != ",":
		return fmt.Errorf(`--decimal %q is neither "." nor ","`, o.Decimal)
	}
	for _, text := range o.Where {
		if _, err := parseCondition(text); err != nil {
			return err
		}
	}
	_, err := timeReadings(o.TimeFormat)
	return err
}

// columns returns the fields that choose columns, by their flags.
func (o *Options) columns() map[string]*string {
	return map[string]*string{
		"source": &o.Source, "target": &o.Target, "weight": &o.Weight, "basket": &o.Basket, "item": &o.Item, "time": &o.Time,
		"label": &o.Label, "author": &o.Author, "text": &o.Text, "id": &o.ID, "key": &o.Key,
	}
}
