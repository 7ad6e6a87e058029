package crowd

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// MaxTextBytes is how much of a text is read.
const MaxTextBytes = 64 << 10

// maxWordBytes leaves out what is no word: encoded files, hashes, rows of letters.
const maxWordBytes = 96

// A Tokeniser turns text into terms: Unicode words, #hashtags and @mentions, in one spelling,
// without markup, links or stop words. It is safe for concurrent use.
type Tokeniser struct{ stop stopList }

// NewTokeniser returns a tokeniser that leaves out the words of a list, unless they are keywords.
// In the list, the English name of a language stands for its common words, and [Auto] for those of
// each message's language.
func NewTokeniser(stopWords, keywords string) Tokeniser {
	return Tokeniser{newStopList(Tokeniser{}.Terms(stopWords), Tokeniser{}.Terms(keywords))}
}

// Terms returns the terms of a text, in order and with repeats.
func (t Tokeniser) Terms(text string) []string {
	text = text[:min(len(text), MaxTextBytes)]
	terms := make([]string, 0, len(text)/6)
	keep := func(term string) {
		if len(term) <= maxWordBytes || isTag(term) && utf8.RuneCountInString(term) <= maxTagRunes {
			terms = append(terms, term)
		}
	}
	for field := range strings.FieldsSeq(fold(withoutMarkup(text))) {
		if !isPlainWord(field) {
			splitField(withoutLinks(field), keep)
		} else if len(field) > 1 {
			keep(field)
		}
	}
	return t.stop.strike(terms)
}

// fold gives one spelling to text that differs in case, width or composition.
func fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			// NFKC would make the wide tilde, which Japanese hashtags may hold, an ASCII one.
			text = norm.NFKC.String(strings.ReplaceAll(strings.ToValidUTF8(text, " "), "～", "〜"))
			return respeller.Replace(norm.NFKC.String(cases.Fold().String(text)))
		}
	}
	return strings.ToLower(text)
}

// respeller straightens apostrophes, and takes off the second dot that folding gives the Turkish İ.
var respeller = strings.NewReplacer("’", "'", "i\u0307", "i")

func isPlainWord(field string) bool {
	for i := range len(field) {
		if field[i]-'a' > 'z'-'a' {
			return false
		}
	}
	return true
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
