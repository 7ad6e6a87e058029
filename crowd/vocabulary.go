package crowd

import (
	"hash/fnv"
	"strings"
)

// A termID is a place in the vocabulary. It depends on when the stream was restored, so it never
// decides anything.
type termID = int32

// A term is one of the paper's dimensions.
type term struct {
	text string // empty if the place is free, or the term has been struck
	hash uint64
	uses int32
	sign byte   // # or @, or 0 for a word
	word termID // what a hashtag says without its sign; otherwise the term itself
}

// A vocabulary holds the terms of the active messages, each for as long as it has a use.
type vocabulary struct {
	terms []term
	ids   map[string]termID
	free  []termID
}

// use returns the id of a term, which stays valid until the matching release.
func (v *vocabulary) use(text string) termID {
	if id, known := v.ids[text]; known {
		v.terms[id].uses++
		return id
	}
	id := termID(len(v.terms))
	if last := len(v.free) - 1; last >= 0 {
		id, v.free = v.free[last], v.free[:last]
	} else {
		v.terms = append(v.terms, term{})
	}
	t := term{text: strings.Clone(text), hash: hashText(text), uses: 1, word: id}
	if isTag(text) {
		t.sign = text[0]
	}
	if t.sign == '#' {
		t.word = v.use(text[1:])
	}
	v.terms[id], v.ids[t.text] = t, id
	return id
}

// release takes back one use of a term. If that was the last, it passes the text to unused, unless the
// term has been struck.
func (v *vocabulary) release(id termID, unused func(text string)) {
	v.terms[id].uses--
	t := v.terms[id]
	if t.uses > 0 {
		return
	}
	if t.word != id {
		v.release(t.word, unused)
	}
	if t.text != "" {
		unused(t.text)
		delete(v.ids, t.text)
	}
	v.terms[id], v.free = term{}, append(v.free, id)
}

// strike blanks a term in all messages that have it now, and reports whether any had. A later use
// of its text is a new term.
func (v *vocabulary) strike(text string) bool {
	id, known := v.ids[text]
	if known {
		v.terms[id].text = ""
		delete(v.ids, text)
	}
	return known
}

func (v *vocabulary) texts(ids []termID) []string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = v.terms[id].text
	}
	return texts
}

// hashText mixes its bits well enough that a sum of hashes identifies a set of terms.
func hashText(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	sum := h.Sum64()
	sum = (sum ^ sum>>32) * 0x9e3779b97f4a7c15
	return sum ^ sum>>29
}
