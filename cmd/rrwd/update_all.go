package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rrwd/rrwd"
)

// updateAll prints a line for each graph. Its error names those that failed or, if none did, those that were busy.
func (a *app) updateAll(ctx context.Context, c *rrwd.Client, _ []string) error {
	type outcome struct {
		Schema string `json:"schema"`
		*rrwd.Report
		Error string `json:"error,omitempty"`
	}
	var tried, failed, busy []string
	var printErr error
	err := c.UpdateAll(ctx, func(schema string, report rrwd.Report, err error) {
		name := printable(schema)
		tried = append(tried, schema)
		if err == nil {
			printErr = errors.Join(printErr, a.summarize(outcome{Schema: schema, Report: &report}, name+": "+describeUpdate(report)))
			for _, warning := range warnings(report) {
				warn("graph " + name + ": " + warning)
			}
			return
		}
		if a.json {
			printErr = errors.Join(printErr, printJSON(outcome{Schema: schema, Error: err.Error()}))
		}
		warn(fmt.Sprintf("graph %s: %v", name, err))
		if errors.Is(err, rrwd.ErrBusy) {
			busy = append(busy, name)
		} else {
			failed = append(failed, name)
		}
	})
	if err != nil {
		return err
	}
	all, err := c.Graphs(ctx)
	if err != nil {
		return err
	}
	for _, schema := range all {
		if !slices.Contains(tried, schema) {
			a.note("%s: left out, since this role does not own it", printable(schema))
		}
	}
	list := func(names []string) string { return strings.Join(slices.Sorted(slices.Values(names)), ", ") }
	switch {
	case len(tried) == 0:
		return errors.New("the role owns no graph in this database; 'rrwd graphs' lists all")
	case len(failed) > 0:
		return fmt.Errorf("%d of %s failed: %s", len(failed), count(len(tried), "graph"), list(failed))
	case len(busy) > 0:
		return fmt.Errorf("%w: %s", rrwd.ErrBusy, list(busy))
	}
	return printErr
}
