package graphfile

import (
	"slices"
	"strings"
)

// Services cut a long post short, and keep the whole of it at another path beside its text.
var (
	ownTexts = []string{"extended_tweet.full_text", "note_tweet.text"}
	// repostedTexts begin with the likeliest to be whole.
	repostedTexts = []string{
		"retweeted_status.extended_tweet.full_text", "retweeted_status.full_text", "retweeted_status.text",
		"referenced_tweets.text", "reblog.content",
	}
)

// addWholeTexts gives those paths roles after the others. They may first appear far down the file.
func (j *jsonLines) addWholeTexts() {
	t := j.table
	name := cellAt(t.names, t.places[messageText])
	outer := name[:strings.LastIndex(name, ".")+1]
	for _, path := range slices.Concat(ownTexts, repostedTexts) {
		column, known := j.columns[outer+path]
		if !known {
			column = j.addColumn(outer + path)
		}
		t.roles, t.places = append(t.roles, role{optional: true, many: true}), append(t.places, column)
	}
	t.report()
}

// wholeText returns the text of a message, given the values of the roles that addWholeTexts added.
func wholeText(text string, values []string) string {
	for i, whole := range values {
		switch {
		case whole == "" || whole == listMark:
		case i < len(ownTexts), text == "" && !isList(whole): // A list may also hold what a post quotes or answers.
			return joinList(whole)
		case strings.HasPrefix(text, "RT @"):
			credit, _, _ := strings.Cut(text, ": ")
			return credit + ": " + cellAt(splitList(nil, whole, ""), 0)
		}
	}
	return text
}
