package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

// A follower holds the flags of the follow command.
type follower struct {
	*app
	kind      string
	table     rrwd.FollowedTable
	labels    rrwd.FollowedLabels
	messages  rrwd.FollowedMessages
	replace   bool
	settings  []string
	onlyPrint bool
}

func (a *app) followCommand() *cobra.Command {
	f := &follower{app: a}
	command := &cobra.Command{
		Use:   "follow TABLE",
		Short: "Load a table of baskets, edges, labels or messages, and keep up with its changes",
		Long: `Load a table of the same database, and put triggers on it so that each 'rrwd update'
applies its inserts, updates, deletes and truncation.

The load blocks no writer and misses no row. If it is interrupted, the next update
does it. Rows that cannot be used are counted in 'rrwd status'.

--time, --weight, --author, --text and --where may name a column of a table that
foreign keys lead to, as TABLE.COLUMN. A graph follows one table of baskets or edges,
one of labels and one of messages.`,
		Example: `  rrwd follow order_items --basket order_id --item product_id --where 'quantity > 0'
  rrwd follow order_lines --basket order_id --item sku --time orders.placed_at \
      --where "customers.kind IS DISTINCT FROM 'wholesale' AND NOT products.is_fee"
  rrwd follow events --basket session_id --item sku --weight kind --weights view=1,purchase=5
  rrwd follow products --as labels --key sku --label name
  rrwd follow posts --as messages --id id --author user_id --text body --time created_at
  rrwd follow similarities --source a --target b --weight score`,
		Args: takesArgs(1, 1),
		RunE: func(command *cobra.Command, args []string) error { return f.run(command.Context(), args[0]) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.kind, "as", "", "the `kind` of table: baskets, edges, labels or messages (default: as the columns say)")
	flags.StringVar(&f.table.Basket, "basket", "", "`column` of the basket")
	flags.StringVar(&f.table.Item, "item", "", "`column` of the item")
	flags.StringVar(&f.table.Time, "time", "", "`column` of the message's time, or the item's for the setting max_age")
	flags.StringVar(&f.table.Source, "source", "", "`column` of an edge's source")
	flags.StringVar(&f.table.Target, "target", "", "`column` of its target")
	flags.StringVar(&f.table.Weight, "weight", "", "`column` of the basket's or edge's weight (default: 1)")
	flags.StringVar(&f.table.Weights, "weights", "", "a weight for each value of that column, as a `list` such as view=1,purchase=5")
	flags.StringVar(&f.labels.Key, "key", "", "`column` of the key that a label names")
	flags.StringVar(&f.labels.Label, "label", "", "`column` of the label")
	flags.StringVar(&f.messages.ID, "id", "", "`column` of a message's id")
	flags.StringVar(&f.messages.Author, "author", "", "`column` of its author")
	flags.StringVar(&f.messages.Text, "text", "", "`column` of its text")
	flags.StringVar(&f.table.Where, "where", "", "SQL `condition` that rows have to meet")
	flags.StringArrayVar(&f.settings, "set", nil, "change a setting first, as `name=value`")
	flags.BoolVar(&f.replace, "replace", false, "drop whatever the graph holds or follows; with labels or messages, only those")
	flags.BoolVar(&f.onlyPrint, "print-sql", false, "change nothing; print the SQL, for your own migrations")
	command.MarkFlagsMutuallyExclusive("print-sql", "set")
	return a.addYes(a.addNoWait(command))
}

func (f *follower) run(ctx context.Context, table string) error {
	switch {
	case !slices.Contains([]string{"", "baskets", "edges", "labels", messagesKind}, f.kind):
		return usagef("--as takes baskets, edges, labels or messages, not %q", f.kind)
	case f.kind == messagesKind || f.kind == "" && f.messages != rrwd.FollowedMessages{}:
		return f.followMessages(ctx, table)
	case f.messages != rrwd.FollowedMessages{}:
		return usagef("--id, --author and --text go with --as messages")
	case f.kind == "labels" || f.kind == "" && f.labels != rrwd.FollowedLabels{}:
		return f.followLabels(ctx, table)
	case f.labels != rrwd.FollowedLabels{}:
		return usagef("--key and --label go with --as labels")
	case f.table.Validate() != nil || f.kind != "" && f.table.Edges() != (f.kind == "edges"):
		return usagef("give --basket and --item (and perhaps --time and --weight) for baskets, or --source and --target (and perhaps --weight) for edges")
	}
	return f.followGraph(ctx, table)
}

// printOrFollow prints the statements, or makes the schema and follows. It asks for the statements either
// way, which refuses a wrong table before a schema is made for it.
func (f *follower) printOrFollow(ctx context.Context, statements func(*rrwd.Client) (string, error), follow func(*rrwd.Client) error) error {
	return f.connect(ctx, existing, func(c *rrwd.Client) error {
		ddl, err := statements(c)
		if err != nil {
			return err
		} else if f.onlyPrint {
			return f.printSQL(ddl)
		}
		if err := c.CreateDatabaseTables(ctx); err != nil {
			return err
		}
		return follow(c)
	})
}

func (f *follower) followLabels(ctx context.Context, table string) error {
	if f.labels.Validate() != nil || f.table != (rrwd.FollowedTable{}) || f.settings != nil {
		return usagef("for labels, give --key and --label, and no other column, --where or --set")
	}
	f.labels.Table = table
	statements := func(c *rrwd.Client) (string, error) { return c.FollowLabelsSQL(ctx, f.labels, f.replace) }
	return f.printOrFollow(ctx, statements, func(c *rrwd.Client) error {
		labels, err := c.FollowLabels(ctx, f.labels, f.replace)
		if errors.Is(err, rrwd.ErrNotEmpty) {
			return fmt.Errorf("%w; add --replace, which drops only the labels", err)
		} else if err != nil {
			return err
		}
		return f.summarize(map[string]int64{"labels": labels},
			fmt.Sprintf("Graph %s has %s from table %s.", printable(c.Schema()), count(labels, "label"), printable(table)),
			"From now on, each 'rrwd update' applies the table's changes.")
	})
}

func (a *app) printSQL(statements string) error {
	if a.json {
		return printJSON(map[string]string{"sql": statements})
	}
	_, err := fmt.Print(statements)
	return err
}

func (f *follower) followGraph(ctx context.Context, table string) error {
	f.table.Table = table
	settings, err := parseSettings(f.settings)
	if err != nil {
		return err
	}
	statements := func(c *rrwd.Client) (string, error) { return c.FollowSQL(ctx, f.table, f.replace) }
	return f.printOrFollow(ctx, statements, func(c *rrwd.Client) error {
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
	defer f.adviseIndexes(report.IndexAdvice)
	if !report.Indexed {
		defer f.note("Updates will scan all of %s until it has an index that begins with %s.", table, printable(f.table.Basket))
	}
	return f.summarize(struct {
		rrwd.FollowReport
		UnusableRows int64 `json:"unusable_rows"`
	}{report, status.UnusableRows}, lines...)
}

func (f *follower) adviseIndexes(statements string) {
	if statements != "" {
		f.note("When a referenced row changes, updates will scan a table until you run: %s", statements)
	}
}

// followRows is what status says of the followed tables.
func followRows(status rrwd.Status) (rows [][]any) {
	if status.Followed == nil {
		return nil
	}
	add := func(name, value string) {
		if value != "" {
			rows = append(rows, []any{name, value})
		}
	}
	if t := status.Followed.Graph; t != nil {
		add("following", t.Table)
		add("  basket", t.Basket)
		add("  item", t.Item)
		add("  source", t.Source)
		add("  target", t.Target)
		add("  time", t.Time)
		add("  weight", t.Weight)
		add("  weights", t.Weights)
		add("  where", t.Where)
	}
	if t := status.Followed.Messages; t != nil {
		add("messages from", t.Table)
		add("  id", t.ID)
		add("  author", t.Author)
		add("  text", t.Text)
		add("  time", t.Time)
		add("  where", t.Where)
	}
	if rows != nil {
		add("  parents", strings.Join(status.Followed.Parents, ", "))
		add("unusable rows", humanize.Comma(status.UnusableRows))
	}
	if t := status.Followed.Labels; t != nil {
		add("labels from", t.Table)
		add("  key", t.Key)
		add("  label", t.Label)
	}
	return rows
}
