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
		Short: "Compare the graph with a rebuild and any followed table; exit 1 on a difference",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			v, err := c.Verify(ctx)
			if err != nil {
				return err
			}
			if len(v.Differences) > 0 {
				return errors.Join(a.summarize(v, v.Differences...),
					errors.New("the graph is not exact; 'rrwd init' repairs walks and clusters, and 'rrwd import --replace' or 'rrwd follow --replace' all else"))
			}
			return a.summarize(v, fmt.Sprintf("exact: %s, %s and %s equal a rebuild",
				count(v.Vertices, "vertex"), count(v.Edges, "edge"), count(v.Walks, "walk")))
		}),
	}
}
