package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"
)

const anyNumber = math.MaxInt

// takesArgs is cobra.RangeArgs with an error that shows what the command takes.
func takesArgs(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		usage := strings.TrimSuffix(command.UseLine(), " [flags]")
		switch {
		case len(args) < least:
			return fmt.Errorf("too few arguments for '%s'", usage)
		case len(args) > most:
			return fmt.Errorf("too many arguments for '%s'; quote one that has spaces", usage)
		}
		return nil
	}
}
