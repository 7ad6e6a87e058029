package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

func addFileFlags(flags *pflag.FlagSet, o *graphfile.Options) {
	flags.StringVar((*string)(&o.Format), "format", "", "csv, jsonl, xlsx, parquet, mtx, graphml, gexf, gml, pajek, node-link or sif")
	flags.StringVar(&o.Only, "only", "", "in a folder or an archive, read only the files that match this `pattern`")
	flags.StringVar(&o.Sheet, "sheet", "", "`name` of a workbook's sheet, or * for all")
	flags.StringVar(&o.Delimiter, "delimiter", "", "text between cells, or tab, or space")
	flags.BoolVar(&o.Header, "header", false, "the first row names the columns")
	flags.BoolVar(&o.NoHeader, "no-header", false, "every row is data")
	flags.BoolVar(&o.NoQuotes, "no-quotes", false, "a double quote is text like any other")
	flags.IntVar(&o.Skip, "skip", 0, "lines to pass over at the start")
	flags.StringVar(&o.Source, "source", "", "`column` of the source, by name, JSON path or number")
	flags.StringVar(&o.Target, "target", "", "`column` of the target")
	flags.StringVar(&o.Weight, "weight", "", "`column` of the weight, or none")
	flags.StringVar(&o.Basket, "basket", "", "`column` of the basket")
	flags.StringVar(&o.Item, "item", "", "`column` of the item")
	flags.StringVar(&o.Label, "label", "", "`column` of the label of a key or an item, or none")
	flags.StringVar(&o.Author, "author", "", "`column` of a message's author")
	flags.StringVar(&o.Text, "text", "", "`column` of a message's text")
	flags.StringVar(&o.ID, "id", "", "`column` of a message's id, or none")
	flags.StringVar(&o.Time, "time", "", "`column` of the time, or none")
	flags.StringVar(&o.TimeFormat, "time-format", "", "dmy, mdy, unix, unix-ms, excel or a Go layout")
	flags.BoolVar(&o.Wide, "wide", false, "each line is one basket, or a vertex and its neighbours")
	flags.BoolVar(&o.Matrix, "matrix", false, "the table is an adjacency matrix, or has a column for each item")
	flags.StringVar(&o.Split, "split", "", "`text` between the items or targets in one cell, or space, or newline")
	flags.StringVar(&o.Records, "records", "", "`path` to the array of rows in a JSON document")
	flags.StringArrayVar(&o.Where, "where", nil, "read only rows that meet a `condition`, such as 'quantity>0' or 'sku!=POST'")
	flags.StringVar(&o.SkipBad, "skip-bad", "", "leave out bad rows, and write them to this `file`")
	flags.StringVar(&o.Key, "key", "", "`column` of the key in a file of labels, or its node attribute in GraphML and GML")
	flags.StringVar(&o.Decimal, "decimal", "", "decimal `mark`: . or ,")
}

// kindFlags holds the flags that not every kind of file has, by the value of --as.
var kindFlags = map[string][]string{
	edgesKind:    {"source", "target", "weight", "key", "decimal", "wide", "matrix", "split", "add", "repeats"},
	"baskets":    {"basket", "item", "time", "time-format", "weight", "decimal", "wide", "matrix", "split", "replay", "label"},
	labelsKind:   {"key", "label"},
	messagesKind: {"author", "text", "id", "time", "time-format", "replay"},
}

// kindsWithFlag returns the kinds that have a flag, unless kind has it too.
func kindsWithFlag(flag, kind string) []string {
	if slices.Contains(kindFlags[kind], flag) {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(kindFlags)), func(other string) bool { return !slices.Contains(kindFlags[other], flag) })
}

// checkKindFlags refuses a flag that the kind would ignore.
func checkKindFlags(flags *pflag.FlagSet, kind string) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if needed := kindsWithFlag(flag.Name, kind); err == nil && len(needed) > 0 {
			err = usagef("--%s needs --as %s; %s take --%s", flag.Name, strings.Join(needed, " or --as "), kind, strings.Join(kindFlags[kind], ", --"))
		}
	})
	return err
}

// addFileFlagsOf gives a command the flags for one kind of file alone.
func addFileFlagsOf(kind string, flags *pflag.FlagSet, o *graphfile.Options) {
	var every pflag.FlagSet
	addFileFlags(&every, o)
	every.VisitAll(func(flag *pflag.Flag) {
		if len(kindsWithFlag(flag.Name, kind)) == 0 && flag.Name != "skip-bad" {
			flags.AddFlag(flag)
		}
	})
}
