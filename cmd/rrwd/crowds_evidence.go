package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rrwd/rrwd"
)

// printMessages prints the messages that represent a crowd: with all, each one whole, and otherwise
// the beginnings of those that have a text.
func (a *app) printMessages(title string, messages []rrwd.CrowdMessage, all bool) error {
	const shownRunes = 160
	var rows [][]any
	for _, m := range messages {
		text := []rune(strings.Join(strings.Fields(m.Text), " "))
		if len(text) > shownRunes && !all {
			text = append(text[:shownRunes], '…')
		}
		if len(text) > 0 || all {
			rows = append(rows, []any{"", utc(m.At), m.Author, m.MessageID, string(text)})
		}
	}
	if rows == nil {
		return nil
	}
	fmt.Printf("\n%s:\n", title)
	return a.printResult(nil, "", rows)
}

func (a *app) printWhy(why *rrwd.AuthorExplanation) error {
	if why == nil {
		return nil
	}
	name, whom := printable(why.Author), "other authors"
	if slices.ContainsFunc(why.Nearest, func(near rrwd.NearAuthor) bool { return near.SameCrowd }) {
		whom = "the crowd"
	}
	switch {
	case why.Muted:
		a.note("%s is muted; unmute_author in SQL undoes that.", name)
	case why.Messages == 0:
		a.note("%s has no active message.", name)
	default:
		fmt.Printf("\n%s has %s, and shares with %s: %s\n", name, count(why.Messages, "active message"), whom,
			printable(cmp.Or(strings.Join(why.Terms, " "), "nothing")))
	}
	rows := make([][]any, len(why.Nearest))
	for i, near := range why.Nearest {
		rows[i] = []any{near.Author, fmt.Sprintf("%.2f", near.Cosine), near.SameCrowd, strings.Join(near.Terms, " ")}
	}
	return a.printResult(nil, "NEAREST\tCOSINE\tSAME CROWD\tSHARED TERMS", rows)
}
