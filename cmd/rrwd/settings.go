package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) settingsCommand() *cobra.Command {
	return a.addYes(a.addNoWait(&cobra.Command{
		Use:     "settings [name=value ...]",
		Short:   "Print or change the settings of the graph",
		Example: "  rrwd settings walks=20 min_level=6",
		ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
			for _, setting := range new(rrwd.Settings).List() {
				names = append(names, cobra.CompletionWithDesc(setting.Name+"=", setting.Meaning))
			}
			return names, cobra.ShellCompDirectiveNoSpace | cobra.ShellCompDirectiveNoFileComp
		},
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, args []string) error {
			change, err := parseSettings(args)
			if err != nil {
				return err
			}
			if len(args) > 0 {
				if err := c.ChangeSettings(ctx, change); err != nil {
					return err
				}
				defer a.note("The change takes effect at the next 'rrwd update'.")
			}
			status, err := c.Status(ctx)
			if err != nil {
				return err
			}
			var rows [][]any
			for _, setting := range status.Settings.List() {
				if len(args) == 0 || hasSetting(args, setting.Name) {
					rows = append(rows, []any{setting.Name, setting.Value, setting.Meaning})
				}
			}
			return a.printResult(status.Settings, "SETTING\tVALUE\tMEANING", rows)
		}),
	}))
}

// parseSettings turns name=value pairs into a change. It tries each out, so that a typing mistake
// shows before any work is done; whether they suit each other depends on the stored settings too.
func parseSettings(pairs []string) (func(*rrwd.Settings) error, error) {
	set := func(settings *rrwd.Settings) error {
		for _, pair := range pairs {
			name, value, found := strings.Cut(pair, "=")
			if !found {
				return usagef("a setting is given as name=value, not %q", pair)
			}
			if err := settings.Set(name, value); err != nil {
				return usageError{err}
			}
		}
		return nil
	}
	change := func(settings *rrwd.Settings) error {
		if err := set(settings); err != nil {
			return err
		}
		if err := settings.Validate(); err != nil {
			return usageError{err}
		}
		return nil
	}
	return change, set(new(rrwd.Settings))
}

// hasSetting reports whether one of the name=value pairs is for that name.
func hasSetting(pairs []string, name string) bool {
	return slices.ContainsFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}
