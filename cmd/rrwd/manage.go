package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

// schemaName is the JSON summary of a command that has nothing else to say.
type schemaName struct {
	Schema string `json:"schema"`
}

func (a *app) migrateCommand() *cobra.Command {
	var distribute bool
	command := &cobra.Command{
		Use:   "migrate",
		Short: "Create the graph's schema, or bring it up to date",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.connect(command.Context(), mayCreate, func(c *rrwd.Client) error {
				if err := c.CreateDatabaseTables(command.Context()); err != nil {
					return err
				}
				summary := fmt.Sprintf("schema %s is up to date", printable(c.Schema()))
				if distribute {
					if err := c.Distribute(command.Context()); err != nil {
						return err
					}
					summary += " and distributed"
				}
				return a.summarize(schemaName{c.Schema()}, summary)
			})
		},
	}
	command.Flags().BoolVar(&distribute, "distribute", false, "spread the bulk tables over the workers of a Citus cluster")
	return command
}

func (a *app) clearCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "clear --yes",
		Short: "Delete the graph, its clusters, the labels and the queue; keep the settings",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			if !yes {
				return usagef("this deletes all of graph %s; add --yes to do it", printable(c.Schema()))
			}
			if err := c.ClearAllTables(ctx); err != nil {
				return err
			}
			return a.summarize(schemaName{c.Schema()}, fmt.Sprintf("graph %s is empty", printable(c.Schema())))
		}),
	}
	command.Flags().BoolVar(&yes, "yes", false, "really delete")
	return a.addNoWait(command)
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Print the size of the graph and of the queue",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			status, err := c.Status(ctx)
			if err != nil {
				return err
			}
			queued := humanize.Comma(status.Queued)
			if status.OldestQueuedAt != nil {
				queued += ", since " + describeTime(status.OldestQueuedAt)
			}
			rows := [][]any{
				{"graph", c.Schema()},
				{"vertices", humanize.Comma(status.Vertices)},
				{"edges", humanize.Comma(status.Edges)},
				{"baskets", humanize.Comma(status.Baskets)},
				{"queued", queued},
				{"rejected", humanize.Comma(status.Rejected)},
				{"last update", describeTime(status.LastUpdateAt)},
			}
			if status.NewestEvent != nil {
				rows = append(rows, []any{"newest event", describeTime(status.NewestEvent)})
			}
			if status.ClockHeld {
				rows = append(rows, []any{"clock", heldClockAdvice})
			}
			if status.LateBaskets+status.LateMessages > 0 {
				rows = append(rows, []any{"too late", count(status.LateBaskets, "basket") + ", " + count(status.LateMessages, "message")})
			}
			return a.printResult(status, "", append(rows, followRows(status)...))
		}),
	}
}

func (a *app) graphsCommand() *cobra.Command {
	type graph struct {
		Schema string `json:"schema"`
		*rrwd.Status
		Error string `json:"error,omitempty"`
	}
	return &cobra.Command{
		Use:   "graphs",
		Short: "List the graphs of the database",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			schemas, err := c.Graphs(ctx)
			if err != nil {
				return err
			}
			if len(schemas) == 0 {
				a.note("The database has no graph. Create one with 'rrwd import FILE'.")
			}
			graphs, rows := []graph{}, [][]any{}
			for _, schema := range schemas {
				var status rrwd.Status
				other, err := c.Graph(schema)
				if err == nil {
					status, err = other.Status(ctx)
				}
				if err != nil { // another role's graph, most likely
					graphs = append(graphs, graph{Schema: schema, Error: err.Error()})
					rows = append(rows, []any{schema, "?", "?", "?", err})
					continue
				}
				graphs = append(graphs, graph{Schema: schema, Status: &status})
				rows = append(rows, []any{schema, status.Vertices, status.Edges, status.Queued, describeTime(status.LastUpdateAt)})
			}
			return a.printResult(graphs, "SCHEMA\tVERTICES\tEDGES\tQUEUED\tLAST UPDATE", rows)
		}),
	}
}
