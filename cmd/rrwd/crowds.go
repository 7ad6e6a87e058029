package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
)

const (
	shownCrowds       = 20
	shownCrowdMembers = 4
	shownCrowdTerms   = 5
	shownNearAuthors  = 5
)

func (a *app) crowdsCommand() *cobra.Command {
	var filter rrwd.CrowdFilter
	var all bool
	command := &cobra.Command{
		Use:   "crowds",
		Short: "Print the groups of authors who are talking about the same thing",
		Long: `Print the groups of authors who are talking about the same thing, the largest first.

Without --at this is a preview of the present, in which a crowd is "new" until a
snapshot gives it an id. Times are in UTC.`,
		Example: "  rrwd crowds --about flood\n  rrwd crowds --at '2024-03-09 14:00' --author ana",
		Args:    cobra.NoArgs,
		RunE: a.withClient(func(ctx context.Context, c *rrwd.Client, _ []string) error {
			return a.printCrowds(ctx, c, filter, all)
		}),
	}
	flags := command.Flags()
	flags.Func("at", "the last snapshot up to this `time`, such as '2024-03-09 14:00'", func(text string) (err error) {
		filter.At, err = parseTime(text)
		return err
	})
	flags.StringVar(&filter.About, "about", "", "only crowds with this `word` among their terms")
	flags.StringVar(&filter.Author, "author", "", "only the crowd of the author with this `name`, and why the author is in it")
	flags.Func("sort", "the `order`: size, or growth over the last hour or so (default size)", func(text string) error {
		if filter.ByGrowth = text == "growth"; !filter.ByGrowth && text != "size" {
			return errors.New("it must be size or growth")
		}
		return nil
	})
	flags.BoolVar(&all, "all", false, "print every crowd, term, member and representative message, as --json does")
	command.AddCommand(a.showCrowdCommand(), a.crowdStatsCommand())
	return command
}

func (a *app) printCrowds(ctx context.Context, c *rrwd.Client, filter rrwd.CrowdFilter, all bool) error {
	snapshot, err := c.Crowds(ctx, filter)
	if errors.Is(err, rrwd.ErrInvalid) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	if !snapshot.At.IsZero() {
		kind, found := "Snapshot", "crowd"
		if filter.About != "" || filter.Author != "" {
			found = "matching crowd"
		}
		if snapshot.Preview {
			kind = "Preview"
		}
		a.note("%s of %s UTC: %s, %s.", kind, utc(snapshot.At), count(snapshot.Active, "active author"), count(len(snapshot.Crowds), found))
	}
	if snapshot.Waiting > 0 {
		a.note("It lacks %s: an update adds them once the next preview is due.", count(snapshot.Waiting, "newer message"))
	}
	if len(snapshot.Crowds) == 0 && !a.quiet {
		if err := a.explainNoCrowds(ctx, c, filter, snapshot); err != nil {
			return err
		}
	}
	crowds := snapshot.Crowds
	if len(crowds) > shownCrowds && !all && !a.json {
		crowds = crowds[:shownCrowds]
		defer a.note("These are the first %d; --all prints the rest.", shownCrowds)
	}
	rows := make([][]any, len(crowds))
	for i, crowd := range crowds {
		rows[i] = append([]any{crowd.ID}, crowdCells(crowd.Terms, crowd.Members, all)...)
		if crowd.ID == 0 {
			rows[i][0] = "new"
		}
		if filter.ByGrowth {
			rows[i] = slices.Insert(rows[i], 1, any(fmt.Sprintf("%+d", crowd.Growth)))
		}
	}
	headings := "SIZE\tTERMS\tMEMBERS"
	if filter.ByGrowth {
		headings = "GROWTH\t" + headings
	}
	result := explainedCrowds{CrowdSnapshot: snapshot}
	if filter.Author != "" && snapshot.Preview {
		why, err := c.ExplainAuthor(ctx, filter.Author, shownNearAuthors)
		if err != nil {
			return err
		}
		result.Why = &why
	}
	if err := a.printResult(result, "CROWD\t"+headings, rows); err != nil || a.json {
		return err
	}
	for i, crowd := range crowds {
		title := fmt.Sprint("Crowd ", rows[i][0])
		if crowd.Texts > 0 {
			title += fmt.Sprintf(" has %s among %s", count(crowd.Texts, "distinct text"), count(len(crowd.Members), "author"))
		}
		if err := a.printMessages(title, crowd.Messages, all); err != nil {
			return err
		}
	}
	return a.printWhy(result.Why)
}

type explainedCrowds struct {
	rrwd.CrowdSnapshot
	Why *rrwd.AuthorExplanation `json:"why,omitempty"`
}

func (a *app) explainNoCrowds(ctx context.Context, c *rrwd.Client, filter rrwd.CrowdFilter, snapshot rrwd.CrowdSnapshot) error {
	last, err := c.LastCrowdAt(ctx, filter)
	switch {
	case err != nil:
		return err
	case !last.IsZero() && snapshot.Preview && snapshot.Active == 0:
		a.note("By the setting clock, nobody has posted within active_for. The last snapshot with such a crowd is --at '%s'.", utc(last))
	case !last.IsZero():
		a.note("No such crowd at that time. The last snapshot with one is --at '%s'.", utc(last))
	case filter.About != "" || filter.Author != "":
		a.note("No snapshot has such a crowd. A word must be among a crowd's terms (--all prints them), and a name must match exactly.")
	case snapshot.At.IsZero() && snapshot.Preview:
		a.note("No message has been applied. Try 'rrwd import --as messages FILE', or add_message in SQL and then 'rrwd update'.")
	default:
		a.note("No snapshot has a crowd yet. It takes two authors who use the same words; the setting keywords narrows that further.")
	}
	return nil
}

// crowdCells returns the size, terms and members of a crowd.
func crowdCells(terms []string, members []rrwd.CrowdMember, all bool) []any {
	if !all {
		terms = terms[:min(len(terms), shownCrowdTerms)]
	}
	var names []string
	for i, member := range members {
		if i == shownCrowdMembers && !all {
			names = append(names, fmt.Sprintf("and %d more", len(members)-i))
			break
		}
		names = append(names, member.Author)
	}
	return []any{len(members), strings.Join(terms, " "), strings.Join(names, ", ")}
}
