package main

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

const labelsKind = "labels"

// errLabelsLost marks the one failure of an import that leaves a part of it done.
var errLabelsLost = errors.New("its baskets were imported, but not its labels")

func openLabels(i *importer, input *graphfile.Files) (source, error) {
	if i.load.Queue || i.show || len(i.settings) > 0 {
		return source{}, usagef("labels take effect at once and leave the graph alone, so they take no --queue, --show or --set")
	}
	return openSource(i, input, graphfile.Labels, func(c *rrwd.Client, ctx context.Context, labels iter.Seq2[rrwd.Label, error], options rrwd.ImportOptions,
	) (rrwd.ImportReport, error) {
		return rrwd.ImportReport{}, c.ImportLabels(ctx, labels, options.Replace)
	})
}

// openBaskets also sets the labels that the file gives its items, which are known only at its end.
func openBaskets(i *importer, input *graphfile.Files) (file source, err error) {
	return openSource(i, input, graphfile.Baskets, func(c *rrwd.Client, ctx context.Context, items iter.Seq2[rrwd.BasketItem, error], options rrwd.ImportOptions,
	) (rrwd.ImportReport, error) {
		if i.followsLabels() && i.file.Label != "" && i.file.Label != graphfile.NoColumn {
			return rrwd.ImportReport{}, errors.New("the labels come from a followed table; drop --label, or run 'rrwd unfollow --labels'")
		}
		report, err := i.replay.loadBaskets(c, ctx, items, options)
		if err != nil || i.followsLabels() || file.summary().Labels == 0 {
			return report, err
		}
		if err := c.SetLabels(ctx, file.labels()); err != nil {
			return report, fmt.Errorf("%w: %w", errLabelsLost, err)
		}
		return report, nil
	})
}

func (i *importer) followsLabels() bool {
	return i.before.Followed != nil && i.before.Followed.Labels != nil
}

func (i *importer) printLabelSummary(file graphfile.Summary) error {
	read := fmt.Sprintf("Read %s: %s.", count(file.Rows+file.Empty, "row"), joinCounts(
		counted{int64(file.Labels), "label"},
		counted{int64(file.Rows - file.Labels - file.Filtered - file.Bad), "unlabelled key"},
		counted{int64(file.Empty), "empty row"},
	))
	return i.summarize(map[string]graphfile.Summary{"file": file}, append([]string{read + describeColumns(file)}, i.describeReadingWarnings(file)...)...)
}

// describeItemLabels says what became of the names in a file of baskets.
func (i *importer) describeItemLabels(file graphfile.Summary) []string {
	switch {
	case i.followsLabels() && (file.NotLabels || file.Labels > 0):
		return []string{"Set no labels, since they come from a followed table."}
	case file.NotLabels:
		return []string{"Set no labels, since that column differs between the rows of an item; --label COLUMN takes it anyway."}
	case file.Labels > 0:
		return []string{fmt.Sprintf("Set %s; --label none leaves them out.", count(file.Labels, "label"))}
	}
	return nil
}
