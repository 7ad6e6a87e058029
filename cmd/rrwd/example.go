package main

import (
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd/examples"
)

func exampleCommand() *cobra.Command {
	names, _ := fs.Glob(examples.Files, "*") // the pattern is valid
	choices := strings.Join(names, ", ")
	return &cobra.Command{
		Use:       "example FILE",
		Short:     "Print a made-up file to try rrwd with",
		Long:      "Print one of the made-up files that the manual uses:\n\n  " + choices,
		Example:   "  rrwd example orders.csv | rrwd import --as baskets -\n  rrwd example town.csv | rrwd import --as messages -",
		ValidArgs: names,
		Args:      takesArgs(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := examples.Files.ReadFile(args[0])
			if err != nil {
				return usagef("there is no example %q; choose one of %s", args[0], choices)
			}
			_, err = command.OutOrStdout().Write(text)
			return err
		},
	}
}
