package graphfile

import "github.com/go-json-experiment/json/jsontext"

// jsonLinesEncoder writes the columns of csvEncoder, with null for an empty cell.
type jsonLinesEncoder struct{ shape }

func (jsonLinesEncoder) begin(buf []byte) []byte { return buf }

func (e jsonLinesEncoder) record(buf []byte, r record) []byte {
	buf = appendJSONString(appendJSONName(buf, '{', e.ends[0]), r.source)
	if e.lone(r) {
		buf = append(appendJSONName(buf, ',', e.ends[1]), "null"...)
	} else {
		if e.direction != "" {
			buf = appendJSONString(appendJSONName(buf, ',', e.ends[1]), r.target)
		}
		for i, name := range e.numbers {
			buf = appendNumber(appendJSONName(buf, ',', name), r.numbers[i])
		}
	}
	if e.direction != "" {
		buf = appendJSONString(appendJSONName(buf, ',', "type"), string(e.direction))
	}
	for i, name := range e.texts {
		if r.texts[i] != "" {
			buf = appendJSONString(appendJSONName(buf, ',', name), r.texts[i])
		}
	}
	return append(buf, "}\n"...)
}

func (jsonLinesEncoder) end(buf []byte) []byte { return buf }

func appendJSONName(buf []byte, before byte, name string) []byte {
	return append(appendJSONString(append(buf, before), name), ':')
}

func appendJSONString(buf []byte, s string) []byte {
	buf, _ = jsontext.AppendQuote(buf, s) // fails only on invalid UTF-8, which no key is
	return buf
}
