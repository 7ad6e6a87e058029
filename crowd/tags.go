package crowd

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxTagRunes lets a tag be a whole phrase, as it often is in scripts without spaces.
	maxTagRunes = 100
	// maxHashtags bounds the pairs that one message adds to the graph, which grow as the square.
	maxHashtags = 30
	// innerPunctuation is part of the spelling of words in Catalan, Hebrew, Tibetan, Japanese and old Cyrillic.
	innerPunctuation = "·־׳״་༌〃〜゠・꙾"
)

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

func isTag(term string) bool { return term[0] == '#' || term[0] == '@' }

// splitField takes tags whole, since Unicode's rules would cut off the sign and cut up Thai.
func splitField(field string, keep func(string)) {
	for {
		sign := strings.IndexAny(field, "#@")
		if sign < 0 {
			splitWords(field, keep)
			return
		}
		before, find := field[:sign], hashtagAt
		if field[sign] == '@' {
			find = mentionAt
		}
		splitWords(before, keep)
		if tag := find(before, field[sign:]); tag != "" {
			keep(tag)
			field = field[sign+len(tag):]
		} else {
			// The signs that follow belong to the same address or curse.
			field = strings.TrimLeft(field[sign:], "#@")
		}
	}
}

// hashtagAt returns the hashtag, if any, at the start of a text. It needs a letter, and no word may run into it.
func hashtagAt(before, text string) string {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRightFunc(before, unicode.IsMark))
	rest := strings.TrimLeftFunc(text[1:], func(r rune) bool { return isNameRune(r) || strings.ContainsRune(innerPunctuation, r) })
	tag := text[:len(text)-len(rest)]
	if isWordRune(last) || last == '_' || last == '&' || !strings.ContainsFunc(tag, unicode.IsLetter) {
		return ""
	}
	return tag
}

// mentionAt returns the mention, if any, at the start of a text. It may be a number, and goes on
// past a single -, . or @ as the names of many services do.
func mentionAt(before, text string) string {
	last, _ := utf8.DecodeLastRuneInString(before)
	if before != "rt" && last < utf8.RuneSelf && (isNameRune(last) || strings.ContainsRune("!$%&*", last)) {
		return ""
	}
	// Japanese and Chinese leave no space after a name in Latin letters.
	first, _ := utf8.DecodeRuneInString(text[1:])
	inName := func(r rune) bool {
		return isNameRune(r) && (r < utf8.RuneSelf || first >= utf8.RuneSelf || !unicode.In(r, unspacedScripts...) && !unicode.Is(unicode.Katakana, r))
	}
	end := 0
	for end < len(text) && strings.IndexByte("@-.", text[end]) >= 0 {
		rest := strings.TrimLeftFunc(text[end+1:], inName)
		if len(rest) == len(text)-end-1 {
			break
		}
		end = len(text) - len(rest)
	}
	if !strings.ContainsFunc(text[:end], isWordRune) {
		return ""
	}
	return text[:end]
}

func isNameRune(r rune) bool {
	return isWordRune(r) || r == '_' || unicode.In(r, unicode.Mark, unicode.Join_Control)
}
