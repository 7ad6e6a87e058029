package main

import (
	"errors"
	"fmt"
	"math"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/bench"
)

func (a *app) benchCrowdsCommand() *cobra.Command {
	var files bench.StreamFiles
	var minActive int
	var methods, pairs []string
	command := &cobra.Command{
		Use:   "crowds FILE",
		Short: "Judge each method of crowd discovery against labelled authors",
		Long: `Judge each method of crowd discovery against labelled authors, with and without decay.
It needs no database, and holds the file in memory.

A message's label is in its column "label", or is its author's in --labels. Up to eight
times are judged, at multiples of six hours. Precision is the mean share of an author's
crowd that has their label, and recall the mean share of their label that is in their
crowd. The score is the harmonic mean of the two, and 1 at best.`,
		Example: "  rrwd bench crowds labelled.jsonl\n  rrwd bench crowds --labels authors.csv --methods nearest messages.csv",
		Args:    takesArgs(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			files.Messages = args[0]
			if err := files.Options.Validate(); err != nil {
				return usageError{err}
			}
			change, err := parseSettings(pairs)
			if err != nil {
				return err
			}
			var variants []rrwd.Settings
			for _, method := range methods {
				withDecay := rrwd.DefaultSettings()
				if err := errors.Join(change(&withDecay), withDecay.Set("crowd_method", method), withDecay.Validate()); err != nil {
					return usageError{err}
				}
				withoutDecay := withDecay
				withoutDecay.ProfileHalfLife, withoutDecay.TermHalfLife = 0, 0
				variants = append(variants, withDecay, withoutDecay)
			}
			debug.SetMemoryLimit(math.MaxInt64)
			stream, err := bench.ReadLabelledStream(files, minActive)
			if err != nil {
				return err
			}
			var results []bench.CrowdRow
			var rows [][]any
			for _, settings := range variants {
				r, err := stream.Run(command.Context(), settings)
				if err != nil {
					return err
				}
				figure := func(f float64) string { return fmt.Sprintf("%.3f", f) }
				results, rows = append(results, r), append(rows, []any{
					r.Method, r.Decay, figure(r.Precision), figure(r.Recall), figure(r.Score), humanize.Comma(int64(r.MessagesPerSecond)),
				})
			}
			return a.printResult(results, "METHOD\tDECAY\tPRECISION\tRECALL\tSCORE\tMESSAGES/S", rows)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&files.Labels, "labels", "", "`file` with an author and a label on each row")
	flags.IntVar(&minActive, "min-active", 200, "leave out times with fewer labelled authors in the past day")
	flags.StringSliceVar(&methods, "methods", []string{"nearest", "cda", "exact"}, "those to run")
	flags.StringArrayVar(&pairs, "set", nil, "change a setting, as `name=value`")
	addFileFlagsOf(messagesKind, flags, &files.Options)
	return command
}
