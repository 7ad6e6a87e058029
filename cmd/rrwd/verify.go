package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Recompute everything from the stored graph, and exit 1 on any difference",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			v, err := c.Verify(ctx)
			if err != nil {
				return err
			}
			if len(v.Differences) > 0 {
				return errors.Join(a.summarize(v, v.Differences...),
					errors.New("the tables differ from a rebuild; 'rrwd init' repairs walks and clusters, and 'rrwd import --replace' all else"))
			}
			return a.summarize(v, fmt.Sprintf("exact: %s, %s and %s equal a rebuild",
				count(v.Vertices, "vertex"), count(v.Edges, "edge"), count(v.Walks, "walk")))
		}),
	}
}
