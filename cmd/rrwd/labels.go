package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/labelled"
)

// A keyCell is a key in a table. A column of them is followed by one of their labels, if any has one.
type keyCell string

// A phrase is a cell made of text and of keyCells, each with its label in brackets.
type phrase []any

// listKeys lists some members of a group of a size.
func listKeys(keys []string, size int64) (list phrase) {
	for _, key := range keys {
		list = append(list, ", ", keyCell(key))
	}
	if size > int64(len(keys)) {
		list = append(list, ", ...")
	}
	return list[min(1, len(list)):]
}

// labelTable turns the keyCells and phrases of a table into text.
func (a *app) labelTable(headings string, rows [][]any) (string, [][]any, error) {
	var keys []string
	for _, cell := range slices.Concat(rows...) {
		parts, _ := cell.(phrase)
		for _, part := range append(parts, cell) {
			if key, ok := part.(keyCell); ok && key != "" {
				keys = append(keys, string(key))
			}
		}
	}
	if len(keys) == 0 {
		return headings, rows, nil
	}
	labels, err := a.labelsOf(keys)
	names := strings.Split(headings, "\t")
	for column := range slices.Backward(slices.Clone(names)) {
		beside := make([]string, len(rows))
		for i, row := range rows {
			switch cell := row[column].(type) {
			case keyCell:
				beside[i] = labels[string(cell)]
			case phrase:
				row[column] = cell.spell(labels)
			}
		}
		if slices.Max(beside) != "" {
			names = slices.Insert(names, column+1, "LABEL")
			for i, row := range rows {
				rows[i] = slices.Insert(row, column+1, any(beside[i]))
			}
		}
	}
	return strings.Join(names, "\t"), rows, err
}

func (p phrase) spell(labels map[string]string) string {
	var text strings.Builder
	for _, part := range p {
		text.WriteString(printable(fmt.Sprint(part)))
		if key, ok := part.(keyCell); ok {
			text.WriteString(bracketed(labels[string(key)]))
		}
	}
	return text.String()
}

// nameKeys spells keys and their labels for a sentence.
func (a *app) nameKeys(keys []string) (names []string, _ error) {
	labels, err := a.labelsOf(keys)
	for _, key := range keys {
		names = append(names, strconv.Quote(key)+bracketed(labels[key]))
	}
	return names, err
}

func bracketed(label string) string {
	if label == "" {
		return ""
	}
	return " (" + printable(label) + ")"
}

// printLabelledJSON prints a result with the labels of its keys.
func (a *app) printLabelledJSON(value any) error {
	keys := labelled.Keys(value)
	if len(keys) == 0 {
		return printJSON(value)
	}
	labels, err := a.labelsOf(keys)
	if err != nil {
		return err
	}
	return printJSON(labelled.Attach(value, labels))
}

// withKeys is withClient for a command whose arguments are keys or labels.
func (a *app) withKeys(work func(context.Context, *rrwd.Client, []string) error) func(*cobra.Command, []string) error {
	return a.withClient(func(ctx context.Context, c *rrwd.Client, names []string) error {
		keys, err := resolve(ctx, c, names)
		if err != nil {
			return err
		}
		return work(ctx, c, keys)
	})
}

// resolve replaces the labels among some names with their keys.
func resolve(ctx context.Context, c *rrwd.Client, names []string) ([]string, error) {
	if len(names) == 0 {
		return names, nil
	}
	keys, err := c.Resolve(ctx, names)
	if labelled.Unavailable(err) {
		return names, nil
	}
	return keys, err
}
