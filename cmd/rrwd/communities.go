package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

func (a *app) communitiesCommand() *cobra.Command {
	var limit uint
	var refresh, afresh, events bool
	command := &cobra.Command{
		Use:   "communities [KEY]",
		Short: "List the communities, which give each vertex one group",
		Long: `List the communities, largest first, or with KEY the members of that vertex's.
They are computed first if there are none, or if the graph has moved on.

A community keeps its id as members join and leave. The setting resolution makes
communities smaller (above 1) or larger (below 1), and communities=true has every
update keep them fresh. 'rrwd export communities' writes the whole membership.`,
		Args:              takesArgs(0, 1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().UintVar(&limit, "limit", 0, "list only so many (default: all)")
	command.Flags().BoolVar(&events, "events", false, "list the births, splits, merges and ends instead")
	command.Flags().BoolVar(&refresh, "refresh", false, "run a full pass even if none is due")
	command.Flags().BoolVar(&afresh, "afresh", false, "run a full pass that does not start from the stored communities")
	command.RunE = a.withKeys(func(ctx context.Context, c *rrwd.Client, args []string) error {
		if len(args) == 1 && (events || limit > 0) || events && limit > 0 {
			return usagef("give only one of KEY, --events and --limit")
		}
		pass := rrwd.PassIfStale
		if afresh {
			pass = rrwd.PassAfresh
		} else if refresh {
			pass = rrwd.PassNow
		}
		if err := a.updateCommunities(ctx, c, pass); err != nil {
			return err
		}
		switch {
		case len(args) == 1:
			return a.showCommunity(ctx, c, args[0])
		case events:
			return a.showCommunityEvents(ctx, c)
		}
		return a.listCommunities(ctx, c, int(limit))
	})
	return a.addNoWait(command)
}

const emptyGraphAdvice = "load edges with 'rrwd import FILE', or apply the queue with 'rrwd update'"

func (a *app) updateCommunities(ctx context.Context, c *rrwd.Client, pass rrwd.Pass) error {
	status, err := c.UpdateCommunities(ctx, pass)
	if err == nil && status.ComputedAt == nil {
		return fmt.Errorf("there is no graph yet: %s", emptyGraphAdvice)
	}
	if err == nil && status.Stale {
		a.note("These communities are from %s UTC, and the graph has moved on. The schema's owner can renew them, on the primary server.",
			utc(*status.ComputedAt))
	}
	return err
}

func (a *app) listCommunities(ctx context.Context, c *rrwd.Client, limit int) error {
	communities, err := c.LargestCommunities(ctx, limit)
	if err != nil {
		return err
	}
	if len(communities) == 0 {
		a.note("The graph is empty: %s.", emptyGraphAdvice)
	}
	rows := make([][]any, len(communities))
	for i, community := range communities {
		rows[i] = []any{community.ID, community.Size, listKeys(community.Leaders, community.Size)}
	}
	return a.printResult(communities, "COMMUNITY\tSIZE\tLEADING MEMBERS", rows)
}

func (a *app) showCommunity(ctx context.Context, c *rrwd.Client, key string) error {
	id, keys, err := c.SameCommunity(ctx, key)
	if err != nil {
		return explainUnknown(ctx, c, err)
	}
	members, rows := make([]rrwd.CommunityMember, len(keys)), make([][]any, len(keys))
	for i, key := range keys {
		members[i], rows[i] = rrwd.CommunityMember{Vertex: key, Community: id}, []any{keyCell(key), id}
	}
	return a.printResult(members, "VERTEX\tCOMMUNITY", rows)
}

func (a *app) showCommunityEvents(ctx context.Context, c *rrwd.Client) error {
	events, rows := []rrwd.CommunityEvent{}, [][]any{}
	for event, err := range c.CommunityEvents(ctx, 0) {
		if err != nil {
			return err
		}
		what := event.Event
		if preposition, hasOther := map[string]string{"split": "from", "merged": "into"}[what]; hasOther {
			what = fmt.Sprint(what, " ", preposition, " ", event.Other)
		}
		events, rows = append(events, event), append(rows, []any{utc(event.At), event.Community, what})
	}
	return a.printResult(events, "AT (UTC)\tCOMMUNITY\tEVENT", rows)
}
