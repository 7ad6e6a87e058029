package main

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

// A component is a component cluster with its first members, in byte order.
type component struct {
	Name    string   `json:"component"`
	Size    int      `json:"size"`
	Members []string `json:"members"`
}

func (a *app) componentsCommand() *cobra.Command {
	var step int
	var limit uint
	var allMembers bool
	command := &cobra.Command{
		Use:   "components --step K",
		Short: "List the components of the edges that walks used late",
		Long: `List the component clusters, largest first: the connected components of the edges
that any walk used at step K or later. Each is named by its smallest key. Vertices
on no such edge are only counted.

One bridge joins two components, so they tend to chain. For one group a vertex,
'rrwd communities' is usually better.`,
		Example: "  rrwd components --step 3\n  rrwd components --step 3 --members --json",
		Args:    cobra.NoArgs,
		PreRunE: func(*cobra.Command, []string) error {
			if step < 1 || step > rrwd.MaxSteps {
				return usagef("give --step, from 1 (loose) to %d (tight)", rrwd.MaxSteps)
			}
			return nil
		},
	}
	command.Flags().IntVar(&step, "step", 0, "the first step that counts, from 1; higher is tighter")
	command.Flags().UintVar(&limit, "limit", 0, "list only so many (default: all)")
	command.Flags().BoolVar(&allMembers, "members", false, "print every member, not just the first five")
	command.RunE = a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
		components, alone, err := gatherComponents(c.Components(ctx, step), allMembers)
		switch {
		case err != nil:
			return err
		case len(components) == 0 && step > 1 && alone > 0:
			a.note("No walk has %d steps. Try a lower --step.", step)
		case len(components) == 0:
			a.note("There are no walks: %s.", emptyGraphAdvice)
		default:
			defer a.note("%s, and %s alone.", count(len(components), "component"), count(alone, "vertex"))
		}
		if limit > 0 {
			components = components[:min(limit, uint(len(components)))]
		}
		rows := make([][]any, len(components))
		for i, c := range components {
			rows[i] = []any{c.Name, c.Size, listKeys(c.Members, int64(c.Size))}
		}
		return a.printResult(components, "COMPONENT\tSIZE\tMEMBERS", rows)
	})
	return command
}

// gatherComponents returns the components of two or more, largest first, and the number of others.
func gatherComponents(members iter.Seq2[rrwd.ComponentMember, error], allMembers bool) (components []*component, alone int, err error) {
	const shown = 5
	byName := map[string]*component{}
	for member, err := range members {
		if err != nil {
			return nil, 0, err
		}
		if member.Vertex == member.Component { // Each component is named after one member, and most have no other.
			alone++
			continue
		}
		c := byName[member.Component]
		if c == nil {
			c = &component{member.Component, 1, []string{member.Component}}
			byName[c.Name] = c
		}
		c.Size++
		c.Members = append(c.Members, member.Vertex)
		if !allMembers && len(c.Members) > shown {
			slices.Sort(c.Members)
			c.Members = c.Members[:shown]
		}
	}
	components = slices.AppendSeq([]*component{}, maps.Values(byName))
	for _, c := range components {
		slices.Sort(c.Members)
	}
	slices.SortFunc(components, func(a, b *component) int { return cmp.Or(b.Size-a.Size, cmp.Compare(a.Name, b.Name)) })
	return components, alone - len(components), nil
}
