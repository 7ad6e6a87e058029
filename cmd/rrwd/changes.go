package main

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) changesCommand() *cobra.Command {
	var options rrwd.DigestOptions
	var watch bool
	command := &cobra.Command{
		Use:   "changes",
		Short: "Print what has changed in the clusters, and which vertices are rising",
		Long: `Print the net change of each pair over a time, those that matter most first, and the
vertices that are new or rising fast.

Flickers are left out: pairs that ended at the level where they began, or that few
walks supported. Times are by the graph's clock, and in UTC unless they name a zone.`,
		Example: "  rrwd changes --since 3h --watch\n  rrwd changes --since 2024-03-09 --until 2024-03-10 --vertex flood",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.Func("since", "a `time` such as 2024-03-09 14:00, or how long before the end, such as 3h (default 1d)", func(text string) (err error) {
		if (*rrwd.Duration)(&options.Period).UnmarshalText([]byte(text)) != nil || options.Period <= 0 {
			if options.Since, err = parseTime(text); err != nil {
				return fmt.Errorf("%w, or a duration such as 3h", err)
			}
		}
		return nil
	})
	flags.Func("until", "the `time` to end at (default: now)", func(text string) (err error) {
		options.Until, err = parseTime(text)
		return err
	})
	flags.StringVar(&options.Vertex, "vertex", "", "only the cluster of this `key`")
	flags.IntVar(&options.Limit, "limit", rrwd.DefaultDigestLimit, "the most rows in each table")
	flags.BoolVar(&options.Flickers, "all", false, "list every change, flickers too")
	flags.BoolVar(&watch, "watch", false, "go on printing what further updates change")
	command.MarkFlagsMutuallyExclusive("until", "watch")
	command.PreRunE = func(*cobra.Command, []string) error {
		if options.Flickers && !flags.Changed("limit") {
			options.Limit = math.MaxInt
		}
		if err := checkLimit(options.Limit); err != nil {
			return err
		}
		if err := options.Validate(); err != nil {
			return usageError{err}
		}
		return nil
	}
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
		if options.Vertex != "" {
			keys, err := resolve(ctx, c, []string{options.Vertex})
			if err != nil {
				return err
			}
			options.Vertex = keys[0]
		}
		if watch {
			return a.watchChanges(ctx, c, options)
		}
		digest, err := c.Digest(ctx, options)
		if err != nil {
			return explainUnknown(ctx, c, err)
		}
		return a.printDigest(digest)
	})
	return command
}

func (a *app) watchChanges(ctx context.Context, c *rrwd.Client, options rrwd.DigestOptions) error {
	first := true
	for digest, err := range c.WatchDigests(ctx, options, time.Second) {
		if err == nil && (first || digest.Cut || len(digest.Changes)+len(digest.Rising) > 0) {
			if !first && !a.json {
				fmt.Println()
			}
			first, err = false, a.printDigest(digest)
		}
		if err != nil && ctx.Err() == nil { // a signal is the way to end a watch
			return explainUnknown(ctx, c, err)
		}
	}
	return nil
}
