package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/graphfile"
)

// An importer is the flags of one import.
type importer struct {
	*app
	file     graphfile.Options
	load     rrwd.ImportOptions
	settings []string
	show     bool
}

func (a *app) importCommand() *cobra.Command {
	i := &importer{app: a}
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Load a file and update the clusters",
		Long: `Load all of a file or nothing, and update the clusters. FILE may be gzipped, and - is
standard input. The format and the columns are found from the content.

The file is added to what is there. Repeats of an edge are summed and the total sets
its weight, so importing a file twice is harmless.`,
		Example: "  rrwd import edges.csv\n  rrwd import --set directed=true --replace links.csv.gz",
		Args:    cobra.ExactArgs(1),
		RunE:    func(command *cobra.Command, args []string) error { return i.run(command.Context(), args[0]) },
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&i.settings, "set", nil, "change a setting first, as `name=value`")
	flags.BoolVar(&i.load.Replace, "replace", false, "drop the stored graph and the queue")
	flags.BoolVar(&i.load.Add, "add", false, "add to the stored weights instead of setting them")
	flags.StringVar((*string)(&i.load.Repeats), "repeats", "sum", "how repeats of an edge combine: sum, last or max")
	flags.BoolVar(&i.load.Queue, "queue", false, "only queue the file, for a later update")
	flags.BoolVar(&i.show, "show", false, "print some clusters afterwards")
	addFileFlags(flags, &i.file)
	command.MarkFlagsMutuallyExclusive("queue", "replace")
	command.MarkFlagsMutuallyExclusive("queue", "show")
	return a.addNoWait(command)
}

func addFileFlags(flags *pflag.FlagSet, o *graphfile.Options) {
	flags.StringVar((*string)(&o.Format), "format", "", "csv, jsonl, mtx, graphml, gml or pajek")
	flags.StringVar(&o.Delimiter, "delimiter", "", "text between cells, or tab, or space")
	flags.BoolVar(&o.Header, "header", false, "the first row names the columns")
	flags.BoolVar(&o.NoHeader, "no-header", false, "every row is data")
	flags.IntVar(&o.Skip, "skip", 0, "lines to pass over at the start")
	flags.StringVar(&o.Source, "source", "", "`column` of the source, by name or number")
	flags.StringVar(&o.Target, "target", "", "`column` of the target")
	flags.StringVar(&o.Weight, "weight", "", "`column` of the weight, or none")
	flags.StringVar(&o.Key, "key", "", "node `attribute` that holds the key, in GraphML and GML")
	flags.StringVar(&o.Decimal, "decimal", "", "decimal `mark`: . or ,")
}

func (i *importer) run(ctx context.Context, path string) (err error) {
	if err := errors.Join(i.file.Validate(), i.load.Validate()); err != nil {
		return usageError{err}
	}
	if i.load.Settings, err = parseSettings(i.settings); err != nil {
		return err
	}
	input, err := openInput(ctx, path)
	if err != nil {
		return err
	}
	defer input.Close()
	edges, err := graphfile.Edges(input, i.file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	return i.connect(ctx, mayCreate, func(c *rrwd.Client) error {
		if err := c.CreateDatabaseTables(ctx); err != nil {
			return err
		}
		before, err := c.Status(ctx)
		if err != nil {
			return err
		}
		report, err := c.Import(ctx, edges.All(), i.load)
		if err != nil {
			return fmt.Errorf("%s was not imported: %w", path, err)
		}
		if err := i.printSummary(c.Schema(), before, edges.Summary(), report); err != nil {
			return err
		}
		if i.show && !i.json {
			return i.showClusters(ctx, c)
		}
		return nil
	})
}

// openInput opens a file whose reads end when ctx does, even if it is a silent pipe.
func openInput(ctx context.Context, path string) (io.ReadCloser, error) {
	var file io.ReadCloser
	if path == "-" {
		reader, writer := io.Pipe()
		go func() {
			_, err := io.Copy(writer, os.Stdin)
			writer.CloseWithError(err)
		}()
		file = reader
	} else if opened, err := os.Open(path); err == nil {
		file = opened
	} else {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = file.Close() })
	return file, nil
}

func (i *importer) printSummary(schema string, before rrwd.Status, file graphfile.Summary, report rrwd.ImportReport) error {
	read := report.Read
	lines := []string{fmt.Sprintf("Read %s: %s.", count(read.Rows+int64(file.Empty), "row"), tally(
		part{read.Edges, "edge"},
		part{read.Repeats, "repeat"},
		part{read.SelfLoops - int64(file.Vertices), "self-loop"},
		part{int64(file.Vertices), "lone vertex"},
		part{read.Weightless, "zero weight"},
		part{int64(file.Empty), "empty row"},
	)) + describeColumns(file)}

	size := count(report.Vertices, "vertex") + " and " + count(report.Edges, "edge")
	switch {
	case i.load.Queue:
		lines = append(lines, "Queued them for the next 'rrwd update'.")
	case before.Vertices > 0 && !i.load.Replace:
		lines = append(lines, fmt.Sprintf("Added them to the %s that were there (--replace swaps those out).", count(before.Edges, "edge")))
		fallthrough
	default:
		lines = append(lines, fmt.Sprintf("Graph %s has %s; %s.", printable(schema), size, walksDone(report.Report)))
	}
	defer i.advise(report.Report)
	if file.Direction == graphfile.Directed && !report.Settings.Directed {
		defer i.note("The file calls its edges directed, but this graph is not; --set directed=true --replace keeps their direction.")
	}
	return i.summarize(struct {
		File graphfile.Summary `json:"file"`
		rrwd.ImportReport
	}{file, report}, lines...)
}

type part struct {
	n     int64
	thing string
}

// tally lists the first part, and the others unless they are 0.
func tally(parts ...part) string {
	var counts []string
	for i, p := range parts {
		if i == 0 || p.n > 0 {
			counts = append(counts, count(p.n, p.thing))
		}
	}
	return strings.Join(counts, ", ")
}

// describeColumns names the choices of columns that are not obvious, so that a wrong one shows.
func describeColumns(file graphfile.Summary) string {
	var choices []string
	for _, column := range file.Columns {
		if column.Name == "" {
			choices = append(choices, fmt.Sprintf("%s is column %d", column.Role, column.Number))
		} else if !strings.EqualFold(column.Name, column.Role) {
			choices = append(choices, fmt.Sprintf("%s is %q", column.Role, column.Name))
		}
	}
	if file.Unweighted > 0 {
		choices = append(choices, count(file.Unweighted, "row")+" without a weight taken as 1")
	}
	if len(file.Unused) > 0 {
		choices = append(choices, "not read: "+printable(strings.Join(file.Unused, ", ")))
	}
	if file.Skipped > 0 && (!file.Header || file.Skipped > 1) {
		choices = append(choices, count(file.Skipped, "line")+" of headings or comments skipped")
	}
	if len(choices) == 0 {
		return ""
	}
	return "\n  (" + strings.Join(choices, "; ") + ")"
}
