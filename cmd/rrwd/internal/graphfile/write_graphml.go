package graphfile

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

// graphMLEncoder declares each node just before its first edge. Ids are
// numbers, as not every key is a valid id; the key goes in "name", which igraph
// reads, and its label or else the key in "label", which Gephi shows.
type graphMLEncoder struct {
	shape
	ids map[string]int
}

const graphMLKey = `  <key id="%[1]s" for="%[2]s" attr.name="%[1]s" attr.type="%[3]s"/>` + "\n"

// beginGraphML declares the attributes that every node may have.
func beginGraphML(buf []byte) []byte {
	buf = append(buf, xml.Header+`<graphml xmlns="http://graphml.graphdrawing.org/xmlns">`+"\n"...)
	for _, name := range []string{"name", "label", quotedKeyAttribute} {
		buf = fmt.Appendf(buf, graphMLKey, name, "node", "string")
	}
	return buf
}

func (e graphMLEncoder) begin(buf []byte) []byte {
	buf = beginGraphML(buf)
	numberType := "double"
	if e.whole {
		numberType = "int"
	}
	for _, name := range e.numbers {
		buf = fmt.Appendf(buf, graphMLKey, name, "edge", numberType)
	}
	return fmt.Appendf(buf, "  <graph edgedefault=%q>\n", e.direction)
}

func (e graphMLEncoder) record(buf []byte, r record) []byte {
	if buf = e.declare(buf, r.source); r.target == "" {
		return buf
	}
	buf = e.declare(buf, r.target)
	buf = fmt.Appendf(buf, `    <edge source="n%d" target="n%d">`, e.ids[r.source], e.ids[r.target])
	for i, name := range e.numbers {
		buf = append(appendNumber(fmt.Appendf(buf, "<data key=%q>", name), r.numbers[i]), "</data>"...)
	}
	return append(buf, "</edge>\n"...)
}

func (graphMLEncoder) end(buf []byte) []byte { return append(buf, "  </graph>\n</graphml>\n"...) }

func (e graphMLEncoder) declare(buf []byte, key string) []byte {
	if _, declared := e.ids[key]; declared {
		return buf
	}
	id := len(e.ids)
	e.ids[strings.Clone(key)] = id
	return append(appendNames(fmt.Appendf(buf, `    <node id="n%d">`, id), key, e.labels[key]), "</node>\n"...)
}

func appendNames(buf []byte, key, label string) []byte {
	if strings.ContainsFunc(label, forbiddenInXML) {
		label = strconv.Quote(label)
	}
	if strings.ContainsFunc(key, forbiddenInXML) {
		key = strconv.Quote(key)
		buf = appendData(buf, quotedKeyAttribute, key)
	}
	return appendData(appendData(buf, "name", key), "label", cmp.Or(label, key))
}

// forbiddenInXML reports the characters that XML 1.0 has not even an escape for.
func forbiddenInXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}

var xmlText = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;", "\n", "&#10;")

func appendData(buf []byte, name, text string) []byte {
	return fmt.Appendf(buf, "<data key=%q>%s</data>", name, xmlText.Replace(text))
}
