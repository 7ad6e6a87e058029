package crowd

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// English is the stop word that stands for the common words of that language.
const English = "english"

//go:embed english.txt
var englishStopWords string

// MaxTextBytes is how much of a text is read.
const MaxTextBytes = 64 << 10

// maxTermBytes leaves out what is no word: encoded files, hashes, rows of letters.
const maxTermBytes = 96

// A Tokeniser turns text into terms: Unicode words, #hashtags and @mentions, in one spelling,
// without links or stop words. It is safe for concurrent use.
type Tokeniser struct{ stop map[string]bool }

// NewTokeniser returns a tokeniser that leaves out the words of a list, unless they are keywords.
func NewTokeniser(stopWords, keywords string) Tokeniser {
	t := Tokeniser{stop: map[string]bool{}}
	stop := Tokeniser{}.Terms(stopWords)
	if i := slices.Index(stop, English); i >= 0 {
		stop = slices.Replace(stop, i, i+1, strings.Fields(englishStopWords)...)
	}
	for _, word := range stop {
		t.stop[word] = true
	}
	for _, word := range (Tokeniser{}).Terms(keywords) {
		delete(t.stop, word)
	}
	return t
}

// Terms returns the terms of a text, in order and with repeats.
func (t Tokeniser) Terms(text string) []string {
	text = text[:min(len(text), MaxTextBytes)]
	terms := make([]string, 0, len(text)/8)
	keep := func(term string) {
		if len(term) <= maxTermBytes && !t.stop[term] {
			terms = append(terms, term)
		}
	}
	for field := range strings.FieldsSeq(fold(text)) {
		if !isPlainWord(field) {
			splitField(withoutLink(field), keep)
		} else if len(field) > 1 {
			keep(field)
		}
	}
	return terms
}

// maxHashtags bounds the pairs that one message adds to the graph, which grow as the square.
const maxHashtags = 30

// Hashtags returns the first distinct hashtags among terms, sorted.
func Hashtags(terms []string) (tags []string) {
	for _, term := range terms {
		if term[0] == '#' && len(tags) < maxHashtags && !slices.Contains(tags, term) {
			tags = append(tags, term)
		}
	}
	slices.Sort(tags)
	return tags
}

// Mention returns the term by which others address an author.
func Mention(author string) string {
	return "@" + strings.ReplaceAll(fold(strings.TrimPrefix(author, "@")), " ", "_")
}

// fold gives one spelling to text that differs in case, width or composition.
func fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			text = norm.NFKC.String(strings.ToValidUTF8(text, " "))
			return strings.ReplaceAll(norm.NFKC.String(cases.Fold().String(text)), "’", "'")
		}
	}
	return strings.ToLower(text)
}

func isPlainWord(field string) bool {
	for i := range len(field) {
		if field[i]-'a' > 'z'-'a' {
			return false
		}
	}
	return true
}

func withoutLink(field string) string {
	if before, _, found := strings.Cut(field, "://"); found {
		return strings.TrimRight(before, "abcdefghijklmnopqrstuvwxyz")
	}
	if strings.HasPrefix(strings.TrimLeft(field, `(<["'`), "www.") {
		return ""
	}
	return field
}

// splitField takes tags whole, since Unicode's rules would cut off the sign and cut up Thai.
func splitField(field string, keep func(string)) {
	for {
		sign := strings.IndexAny(field, "#@")
		if sign < 0 {
			splitWords(field, keep)
			return
		}
		splitWords(field[:sign], keep)
		tag := leadingTag(field[sign:])
		inAddress := sign > 0 && field[sign-1] < utf8.RuneSelf && isTagRune(rune(field[sign-1]))
		if inAddress || tag == "" {
			field = field[sign+1:]
		} else {
			keep(tag)
			field = field[sign+len(tag):]
		}
	}
}

// leadingTag returns the tag, if any, that the sign at the start of a text begins. A hashtag needs
// a letter. A mention may be a number, and goes on past a single - or . as names do.
func leadingTag(text string) string {
	rest, needed := strings.TrimLeftFunc(text[1:], isTagRune), unicode.IsLetter
	if text[0] == '@' && len(rest) < len(text)-1 {
		for needed = isWordRune; rest != "" && (rest[0] == '-' || rest[0] == '.'); {
			after := strings.TrimLeftFunc(rest[1:], isTagRune)
			if len(after) == len(rest)-1 {
				break
			}
			rest = after
		}
	}
	if tag := text[:len(text)-len(rest)]; strings.ContainsFunc(tag, needed) {
		return tag
	}
	return ""
}

func isTagRune(r rune) bool {
	return isWordRune(r) || r == '_' || unicode.In(r, unicode.Mark, unicode.Join_Control)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// splitWords keeps the words of more than one character. Unicode's rules cut scripts without
// spaces into single characters, so there each adjoining pair stands for a word.
func splitWords(text string, keep func(string)) {
	previous := -1 // where the character before this one starts, if it stood alone
	for segments := words.FromString(text); segments.Next(); {
		word := segments.Value()
		first, size := utf8.DecodeRuneInString(word)
		switch {
		case first >= utf8.RuneSelf && unicode.In(first, unspacedScripts...):
			if previous >= 0 {
				keep(text[previous:segments.End()])
			}
			previous = segments.Start()
			continue
		case size < len(word) && strings.ContainsFunc(word, isWordRune):
			keep(strings.TrimSuffix(word, "'s"))
		}
		previous = -1
	}
}

var unspacedScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar}
