package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

// An importer holds the flags and the state of one run of the import command.
type importer struct {
	*app
	kind     string
	file     graphfile.Options
	load     rrwd.ImportOptions
	settings []string
	show     bool
	dryRun   bool
	replay   replay

	before rrwd.Status
}

func (a *app) importCommand() *cobra.Command {
	i := &importer{app: a}
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Load a file and update the clusters",
		Long: `Load all of a file or nothing, and update the clusters. FILE may be compressed, an
archive or a folder, and - is standard input. Several files are one import. The format
and the columns are found from the content.

The file is added to what is there. Repeats of an edge are summed and the total sets
its weight, so importing edges or baskets twice is harmless. Messages count twice
unless they have ids.`,
		Example: "  rrwd import edges.csv\n  rrwd import --as baskets order_lines.csv\n  rrwd import --as labels products.csv\n  rrwd import --set directed=true --replace links.csv.gz",
		Args:    takesArgs(1, anyNumber),
		RunE: func(command *cobra.Command, args []string) error {
			return explainQuestion(i.run(command.Context(), command.Flags(), args), command.Flags())
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&i.kind, "as", edgesKind, "what the file holds: "+kindNames())
	flags.StringArrayVar(&i.settings, "set", nil, "change a setting first, as `name=value`")
	flags.BoolVar(&i.load.Replace, "replace", false, "drop the stored graph and the queue or, with messages, the crowds; with labels, the labels")
	flags.BoolVar(&i.load.Add, "add", false, "add to the stored weights instead of setting them")
	flags.StringVar((*string)(&i.load.Repeats), "repeats", "sum", "how repeats of an edge combine: sum, last or max")
	flags.BoolVar(&i.load.Queue, "queue", false, "only queue the file, for a later update")
	i.replay.addFlag(flags)
	flags.BoolVar(&i.show, "show", false, "print some clusters afterwards")
	flags.BoolVar(&i.dryRun, "dry-run", false, "show how the file is read, and load nothing")
	addFileFlags(flags, &i.file)
	command.MarkFlagsMutuallyExclusive("queue", "replace")
	command.MarkFlagsMutuallyExclusive("queue", "show")
	command.MarkFlagsMutuallyExclusive("queue", "replay")
	return a.addYes(a.addNoWait(command))
}

// A source is an open file of some kind.
type source struct {
	load    func(context.Context, *rrwd.Client) (rrwd.ImportReport, error)
	preview func() (preview, error)
	summary func() graphfile.Summary
	labels  func() iter.Seq[rrwd.Label] // of the items of baskets
}

// kinds holds how to open a file, by the value of --as.
var kinds = map[string]func(*importer, *graphfile.Files) (source, error){
	edgesKind:    openEdges,
	messagesKind: openMessages,
	"baskets":    openBaskets,
	labelsKind:   openLabels,
}

func kindNames() string { return strings.Join(slices.Sorted(maps.Keys(kinds)), ", ") }

func openSource[T graphfile.Value](i *importer, input *graphfile.Files,
	open func(io.Reader, graphfile.Options) (*graphfile.Reader[T], error),
	load func(*rrwd.Client, context.Context, iter.Seq2[T, error], rrwd.ImportOptions) (rrwd.ImportReport, error),
) (source, error) {
	reader, err := graphfile.Join(input, i.file, open)
	if err != nil {
		return source{}, err
	}
	return source{
		load: func(ctx context.Context, c *rrwd.Client) (rrwd.ImportReport, error) {
			rows, found, stop := readAhead(reader.All())
			defer stop()
			if i.load.Replace && !found && i.kind == labelsKind {
				return rrwd.ImportReport{}, errors.New("it has no labels to replace the stored ones with")
			} else if i.load.Replace && !found { // a failed export upstream must not wipe the graph
				return rrwd.ImportReport{}, errors.New("it has no rows; 'rrwd clear --yes' empties a graph")
			}
			return load(c, ctx, rows, i.load)
		},
		preview: func() (preview, error) { return previewValuesOf(reader.All()) },
		summary: reader.Summary,
		labels:  reader.ItemLabels,
	}, nil
}

func (i *importer) run(ctx context.Context, flags *pflag.FlagSet, paths []string) (err error) {
	open := kinds[i.kind]
	if open == nil {
		return usagef("--as must be one of %s, not %q", kindNames(), i.kind)
	}
	if err := checkKindFlags(flags, i.kind); err != nil {
		return err
	}
	if err := errors.Join(i.file.Validate(), i.load.Validate()); err != nil {
		return usageError{err}
	}
	if i.load.Settings, err = parseSettings(i.settings); err != nil {
		return err
	}
	input, err := graphfile.OpenFiles(ctx, paths, i.file)
	if err != nil {
		return err
	}
	defer input.Close()
	path := input.String()
	finish, err := i.recordBadRows()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, finish()) }()
	file, err := open(i, input)
	if err == nil && i.dryRun {
		if err := i.printPreview(file); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	}
	if err != nil && !flags.Changed("as") {
		return fmt.Errorf("%s: %w\nIt was read as %s; --as takes %s", path, err, i.kind, kindNames())
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	return i.connect(ctx, mayCreate, func(c *rrwd.Client) error {
		if err := c.CreateDatabaseTables(ctx); err != nil {
			return err
		}
		if i.before, err = c.Status(ctx); err != nil {
			return err
		}
		report, err := file.load(ctx, c)
		switch {
		case errors.Is(err, rrwd.ErrInDoubt):
			return fmt.Errorf("%s may have been imported: %w", path, err)
		case errors.Is(err, errLabelsLost):
			return fmt.Errorf("%s: %w", path, err)
		case err != nil:
			return fmt.Errorf("%s was not imported: %w", path, i.explainOtherKind(err))
		}
		if err := i.printSummary(c.Schema(), file.summary(), report); err != nil {
			return err
		}
		if i.show && !i.json && i.kind == messagesKind {
			return i.printCrowds(ctx, c, rrwd.CrowdFilter{}, false)
		}
		if i.show && !i.json {
			return i.showClusters(ctx, c)
		}
		return nil
	})
}

// explainOtherKind adds advice if the graph holds edges and the file baskets, or the reverse.
func (i *importer) explainOtherKind(err error) error {
	fedBy := string(i.before.FedBy)
	otherKind := fedBy != "" && fedBy != i.kind && i.kind != messagesKind && i.kind != labelsKind
	if !otherKind || i.load.Replace || i.before.Following != "" || !errors.Is(err, rrwd.ErrInvalid) {
		return err
	}
	return fmt.Errorf("%w\nAdd --replace to drop its %s, or --schema NAME to start another graph", err, fedBy)
}
