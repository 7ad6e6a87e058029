package crowd

import (
	_ "embed"
	"math/bits"
	"slices"
	"strings"
	"sync"

	stopwordsiso "github.com/toadharvard/stopwords-iso"
)

// Auto is the stop word that stands for the common words of each message's own language.
const Auto = "auto"

// englishStopWords replaces the library's English list, which has words such as "fire" and "help".
//
//go:embed english.txt
var englishStopWords string

// homographs are words of English that are stop words elsewhere, so they are no sign of another language.
//
//go:embed homographs.txt
var homographs string

// languages has the ISO 639-1 code and the name of each language with a list. English must come first.
var languages = [...]struct{ code, name string }{
	{"en", "english"},
	{"af", "afrikaans"},
	{"ar", "arabic"},
	{"bg", "bulgarian"},
	{"bn", "bengali"},
	{"ca", "catalan"},
	{"cs", "czech"},
	{"da", "danish"},
	{"de", "german"},
	{"el", "greek"},
	{"es", "spanish"},
	{"et", "estonian"},
	{"eu", "basque"},
	{"fa", "persian"},
	{"fi", "finnish"},
	{"fr", "french"},
	{"ga", "irish"},
	{"gl", "galician"},
	{"gu", "gujarati"},
	{"he", "hebrew"},
	{"hi", "hindi"},
	{"hr", "croatian"},
	{"hu", "hungarian"},
	{"hy", "armenian"},
	{"id", "indonesian"},
	{"it", "italian"},
	{"ja", "japanese"},
	{"ko", "korean"},
	{"ku", "kurdish"},
	{"lt", "lithuanian"},
	{"lv", "latvian"},
	{"mr", "marathi"},
	{"ms", "malay"},
	{"nl", "dutch"},
	{"no", "norwegian"},
	{"pl", "polish"},
	{"pt", "portuguese"},
	{"ro", "romanian"},
	{"ru", "russian"},
	{"sk", "slovak"},
	{"sl", "slovenian"},
	{"sv", "swedish"},
	{"sw", "swahili"},
	{"th", "thai"},
	{"tl", "tagalog"},
	{"tr", "turkish"},
	{"uk", "ukrainian"},
	{"ur", "urdu"},
	{"vi", "vietnamese"},
	{"zh", "chinese"},
}

// A languageSet has a bit for each of the languages.
type languageSet uint64

const (
	inEnglish languageSet = 1
	// isHomograph is a further bit, which marks the homographs in the table of stop words.
	isHomograph languageSet = 1 << len(languages)
)

// stopWords returns the languages in which each word is a stop word.
var stopWords = sync.OnceValue(func() map[string]languageSet {
	lists, _ := stopwordsiso.NewStopwordsMapping() // it reads a file that is built in, so it cannot fail
	lists["en"] = strings.Fields(englishStopWords)
	table := map[string]languageSet{}
	for i, language := range languages {
		for _, word := range lists[language.code] {
			table[fold(word)] |= 1 << i
		}
	}
	for word := range strings.FieldsSeq(homographs) {
		table[word] |= isHomograph
	}
	return table
})

// A stopList leaves out the words that say nothing about a message's subject.
type stopList struct {
	auto      bool
	languages languageSet     // whose lists apply to every message
	words     map[string]bool // overrules the lists: true for a further stop word, false for a keyword
}

func newStopList(words, keywords []string) stopList {
	l := stopList{words: map[string]bool{}}
	for _, word := range words {
		switch named := languageNamed(word); {
		case word == Auto:
			// English words turn up in messages of every language, "RT" and "via" above all.
			l.auto, l.languages = true, l.languages|inEnglish
		case named != 0:
			l.languages |= named
		default:
			l.words[word] = true
		}
	}
	for _, word := range keywords {
		l.words[word] = false
	}
	return l
}

func languageNamed(name string) languageSet {
	for i, language := range languages {
		if language.name == name {
			return 1 << i
		}
	}
	return 0
}

// strike removes the stop words from the terms of one message, in place.
func (l stopList) strike(terms []string) []string {
	listed := make([]languageSet, len(terms))
	if l.languages != 0 {
		table := stopWords()
		for i, term := range terms {
			listed[i] = table[term]
		}
	}
	likely, sure := languageSet(0), false
	if l.auto {
		likely, sure = likeliest(listed)
	}
	kept := terms[:0]
	for i, term := range terms {
		stop, overruled := l.words[term]
		if !overruled {
			stop = listed[i]&l.languages != 0 || listed[i]&likely != 0 && (sure || listed[i]&isHomograph == 0)
		}
		if !stop {
			kept = append(kept, term)
		}
	}
	return kept
}

// likeliest returns the languages that have the most stop words in a message, given the lists that
// each of its words is on. If English is one of them, it returns no other. One word is too few to
// be sure, as in "LA fire".
func likeliest(listed []languageSet) (best languageSet, sure bool) {
	var votes [len(languages)]int
	for _, set := range listed {
		for ; set != 0 && set&isHomograph == 0; set &= set - 1 {
			votes[bits.TrailingZeros64(uint64(set))]++
		}
	}
	most := slices.Max(votes[:])
	if votes[0] == most {
		return inEnglish, true
	}
	for i, n := range votes {
		if n == most {
			best |= 1 << i
		}
	}
	return best, most > 1
}
