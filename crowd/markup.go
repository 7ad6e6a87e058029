package crowd

import (
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"mvdan.cc/xurls/v2"
)

// withoutMarkup returns the text that a reader sees. Plain text has angle brackets too, so only a
// text with an end tag or a line break is read as HTML. Entities are decoded in any text.
func withoutMarkup(text string) string {
	if !strings.Contains(text, "</") && !strings.Contains(text, "<br") {
		return html.UnescapeString(text)
	}
	var seen strings.Builder
	tokens, hidden := html.NewTokenizer(strings.NewReader(text)), false
	for {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken: // the end, since the text is in memory
			return seen.String()
		case html.TextToken:
			if !hidden {
				seen.Write(tokens.Text())
			}
		default:
			name, _ := tokens.TagName()
			element := atom.Lookup(name)
			hidden = kind == html.StartTagToken && (element == atom.Script || element == atom.Style)
			if !withinWords[element] {
				seen.WriteByte(' ')
			}
		}
	}
}

// withinWords has the elements that do not end a word, as in #<span>flood</span>.
var withinWords = map[atom.Atom]bool{
	atom.Span: true, atom.B: true, atom.I: true, atom.U: true, atom.Em: true, atom.Strong: true, atom.Mark: true, atom.Wbr: true,
}

var linkPattern = sync.OnceValue(xurls.Relaxed)

// withoutLinks takes the links out of a text that has no spaces. A link without a scheme needs a
// path or "www.", since many names look like domains.
func withoutLinks(field string) string {
	if before, _, found := strings.Cut(field, "://"); found {
		return strings.TrimRight(before, "abcdefghijklmnopqrstuvwxyz")
	}
	if _, afterDot, _ := strings.Cut(field, "."); !strings.Contains(afterDot, "/") && !strings.Contains(field, "www.") {
		return field
	}
	return linkPattern().ReplaceAllLiteralString(field, " ")
}
