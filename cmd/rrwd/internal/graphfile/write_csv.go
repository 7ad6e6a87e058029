package graphfile

import (
	"slices"
	"strings"
)

// csvEncoder gives each edge the column from which Gephi takes the direction.
type csvEncoder struct{ shape }

func (e csvEncoder) begin(buf []byte) []byte {
	buf = append(buf, strings.Join(slices.Concat(e.ends, e.numbers), ",")...)
	if e.direction != "" {
		buf = append(buf, ",type"...)
	}
	for _, name := range e.texts {
		buf = append(append(buf, ','), name...)
	}
	return append(buf, '\n')
}

func (e csvEncoder) record(buf []byte, r record) []byte {
	if buf = appendCSVKey(buf, r.source); e.direction != "" {
		buf = appendCSVKey(append(buf, ','), r.target)
	}
	for i := range e.numbers {
		if buf = append(buf, ','); !e.lone(r) {
			buf = appendNumber(buf, r.numbers[i])
		}
	}
	if e.direction != "" {
		buf = append(append(buf, ','), e.direction...)
	}
	for i := range e.texts {
		buf = appendCSVKey(append(buf, ','), r.texts[i])
	}
	return append(buf, '\n')
}

func (csvEncoder) end(buf []byte) []byte { return buf }

// appendCSVKey quotes whatever any reader might take for a delimiter, padding or a comment.
func appendCSVKey(buf []byte, key string) []byte {
	cell := GuardFormula(key)
	if cell == key && !strings.HasPrefix(key, byteOrderMark) && !strings.ContainsAny(key, "\",;|\t\r\n #%") {
		return append(buf, key...)
	}
	return append(append(append(buf, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}
