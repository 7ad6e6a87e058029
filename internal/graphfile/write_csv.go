package graphfile

import (
	"slices"
	"strings"
)

// csvEncoder ends each row with the column from which Gephi takes the direction.
type csvEncoder struct{ shape }

func (e csvEncoder) begin(buf []byte) []byte {
	return append(buf, strings.Join(slices.Concat(e.ends[:], e.numbers), ",")+",type\n"...)
}

func (e csvEncoder) record(buf []byte, r record) []byte {
	buf = append(appendCSVKey(buf, r.source), ',')
	buf = append(appendCSVKey(buf, r.target), ',')
	for i := range e.numbers {
		if r.target != "" {
			buf = appendNumber(buf, r.numbers[i])
		}
		buf = append(buf, ',')
	}
	return append(append(buf, e.direction...), '\n')
}

func (csvEncoder) end(buf []byte) []byte { return buf }

// appendCSVKey quotes whatever any reader might take for a delimiter, padding or a comment.
func appendCSVKey(buf []byte, key string) []byte {
	cell := guardFormula(key)
	if cell == key && !strings.ContainsAny(key, "\",;|\t\r\n #%") {
		return append(buf, key...)
	}
	return append(append(append(buf, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
}
