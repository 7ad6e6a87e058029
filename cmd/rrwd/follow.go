package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

// A follower holds the flags of the follow command.
type follower struct {
	*app
	table    rrwd.FollowedTable
	replace  bool
	settings []string
	printSQL bool
}

func (a *app) followCommand() *cobra.Command {
	f := &follower{app: a}
	command := &cobra.Command{
		Use:   "follow TABLE",
		Short: "Load a table of baskets or edges, and keep up with its changes",
		Long: `Load a table of the same database, and put triggers on it so that each 'rrwd update'
applies its inserts, updates, deletes and truncation.

The load blocks no writer and misses no row. If it is interrupted, the next update
does it. Rows that cannot be used are counted in 'rrwd status'.`,
		Example: `  rrwd follow order_items --basket order_id --item product_id --where 'quantity > 0'
  rrwd follow similarities --source a --target b --weight score`,
		Args: takesArgs(1, 1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), args[0]) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.table.Basket, "basket", "", "`column` of the basket")
	flags.StringVar(&f.table.Item, "item", "", "`column` of the item")
	flags.StringVar(&f.table.Time, "time", "", "`column` of the item's time, for the setting max_age")
	flags.StringVar(&f.table.Source, "source", "", "`column` of an edge's source")
	flags.StringVar(&f.table.Target, "target", "", "`column` of its target")
	flags.StringVar(&f.table.Weight, "weight", "", "`column` of its weight (default: 1)")
	flags.StringVar(&f.table.Where, "where", "", "SQL `condition` that rows have to meet")
	flags.StringArrayVar(&f.settings, "set", nil, "change a setting first, as `name=value`")
	flags.BoolVar(&f.replace, "replace", false, "drop whatever the graph holds or follows")
	flags.BoolVar(&f.printSQL, "print-sql", false, "change nothing; print the SQL, for your own migrations")
	command.MarkFlagsMutuallyExclusive("print-sql", "set")
	return a.addYes(a.addNoWait(command))
}

func (f *follower) run(ctx context.Context, table string) error {
	f.table.Table = table
	if f.table.Validate() != nil {
		return usagef("give --basket and --item (and perhaps --time), or else --source and --target (and perhaps --weight)")
	}
	settings, err := parseSettings(f.settings)
	if err != nil {
		return err
	}
	return f.connect(ctx, existing, func(c *rrwd.Client) error {
		// This also refuses a wrong table before a schema is made for it.
		ddl, err := c.FollowSQL(ctx, f.table, f.replace)
		switch {
		case err != nil:
			return err
		case f.printSQL && f.json:
			return printJSON(map[string]string{"sql": ddl})
		case f.printSQL:
			_, err = fmt.Print(ddl)
			return err
		}
		if err := c.CreateDatabaseTables(ctx); err != nil {
			return err
		}
		report, err := c.Follow(ctx, f.table, rrwd.FollowOptions{Replace: f.replace, Settings: settings})
		if errors.Is(err, rrwd.ErrNotEmpty) {
			return fmt.Errorf("%w; add --replace, or choose another graph with --schema", err)
		} else if err != nil {
			return err
		}
		return f.printSummary(ctx, c, report)
	})
}

func (f *follower) printSummary(ctx context.Context, c *rrwd.Client, report rrwd.FollowReport) error {
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	table, read := printable(status.Following), report.Read
	lines := []string{fmt.Sprintf("Table %s was loaded already; %s applied.", table, count(report.Changes, "change"))}
	if report.Loaded {
		lines[0] = fmt.Sprintf("Loaded table %s: %s.", table, joinCounts(counted{read.Rows, "row"}, counted{read.Baskets, "basket"}))
	}
	lines = append(lines, describeLeftOut(report.ImportReport)...)
	if status.UnusableRows > 0 {
		lines = append(lines, fmt.Sprintf("Left out %s with a NULL, empty or overlong key, a bad weight or time, or an error in the condition.", count(status.UnusableRows, "row")))
	}
	lines = append(lines,
		fmt.Sprintf("Graph %s has %s and %s; %s.", printable(c.Schema()), count(report.Vertices, "vertex"), count(report.Edges, "edge"), describeWalks(report.Report)),
		"From now on, each 'rrwd update' applies the table's changes.")
	defer f.printWarnings(report.Report)
	if !report.Indexed {
		defer f.note("Updates will scan all of %s until it has an index that begins with %s.", table, printable(f.table.Basket))
	}
	return f.summarize(struct {
		rrwd.FollowReport
		UnusableRows int64 `json:"unusable_rows"`
	}{report, status.UnusableRows}, lines...)
}

func (a *app) unfollowCommand() *cobra.Command {
	return a.addNoWait(&cobra.Command{
		Use:   "unfollow",
		Short: "Remove the triggers of 'rrwd follow'; keep the graph as it is",
		Args:  cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			followed, err := c.Unfollow(ctx)
			if err != nil {
				return err
			}
			text := "graph %s follows no table"
			if followed {
				text = "graph %s no longer follows a table, and stays as the last update left it"
			}
			return a.summarize(schemaName{c.Schema()}, fmt.Sprintf(text, printable(c.Schema())))
		}),
	})
}

// followRows is what status says of the followed table.
func followRows(status rrwd.Status) [][]any {
	if status.Following == "" {
		return nil
	}
	return [][]any{{"following", status.Following}, {"unusable rows", humanize.Comma(status.UnusableRows)}}
}
