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
	var labels string
	var minActive int
	var methods, pairs []string
	command := &cobra.Command{
		Use:   "crowds FILE",
		Short: "Judge each method of crowd discovery against labelled authors",
		Long: `Judge each method of crowd discovery against labelled authors, with and without decay.
It needs no database, and holds the file in memory.

Figures are means over the UTC midnights from the stream's fourth day on. The score is
0 both for leaving everyone alone and for one giant crowd, and 1 at best.`,
		Args: takesArgs(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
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
			stream, err := bench.ReadLabelledStream(args[0], labels, minActive)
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
					r.Method, r.Decay, figure(r.Purity), figure(r.NMI), figure(r.Score), figure(r.Largest), humanize.Comma(int64(r.MessagesPerSecond)),
				})
			}
			return a.printResult(results, "METHOD\tDECAY\tPURITY\tNMI\tSCORE\tLARGEST\tMESSAGES/S", rows)
		},
	}
	flags := command.Flags()
	flags.StringVar(&labels, "labels", "", "`file` with an author and a label on each row")
	flags.IntVar(&minActive, "min-active", 30, "leave out midnights with fewer labelled authors in the past day")
	flags.StringSliceVar(&methods, "methods", []string{"nearest", "cda", "exact"}, "those to run")
	flags.StringArrayVar(&pairs, "set", nil, "change a setting, as `name=value`")
	cobra.CheckErr(command.MarkFlagRequired("labels"))
	return command
}
