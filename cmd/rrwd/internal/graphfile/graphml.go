package graphfile

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
)

// quotedKeyAttribute holds, as a Go string literal, a key that XML cannot.
const quotedKeyAttribute = "rrwd_quoted_key"

// A graphMLParser holds the elements that are open. Nested graphs are flattened.
type graphMLParser struct {
	*network
	open         []graphMLElement
	names        map[string]string // of attributes, by key id
	edgeDefaults attributes
}

type graphMLElement struct {
	xml.StartElement
	row  int
	text []byte
	data attributes
}

func (e *graphMLElement) attr(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func parseGraphML(sink edgeSink) error {
	p := graphMLParser{network: newNetwork(sink, "name"), names: map[string]string{}}
	limited := &io.LimitedReader{R: sink.in.remainder()}
	decoder := xml.NewDecoder(bufio.NewReader(limited))
	// The text is UTF-8 by now, or is refused, whatever its declaration says.
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	skipped := p.in.Lines
	for {
		line, _ := decoder.InputPos()
		p.in.row, limited.N = skipped+line, MaxLineBytes
		token, err := decoder.Token()
		switch {
		case limited.N == 0:
			return fmt.Errorf("a tag or a text is %w", errTooLong)
		case isEnd(err):
			return p.finish()
		case err != nil:
			return err
		}
		if err := p.take(token); err != nil {
			return err
		}
	}
}

func (p *graphMLParser) take(token xml.Token) error {
	last := len(p.open) - 1
	switch token := token.(type) {
	case xml.StartElement:
		switch {
		case last < 0 && token.Name.Local != "graphml":
			return fmt.Errorf("the XML document is <%.40s>, not <graphml>", token.Name.Local)
		case len(p.open) == MaxDepth:
			return errTooDeep
		}
		p.open = append(p.open, graphMLElement{StartElement: token, row: p.in.row})
	case xml.CharData:
		if last < 0 || p.open[last].Name.Local != "data" && p.open[last].Name.Local != "default" {
			return nil
		}
		if p.open[last].text = append(p.open[last].text, token...); len(p.open[last].text) > MaxLineBytes {
			return fmt.Errorf("a text is %w", errTooLong)
		}
	case xml.EndElement:
		closed := p.open[last]
		if p.open = p.open[:last]; last > 0 {
			p.in.row = closed.row
			return p.close(&closed, &p.open[last-1])
		}
	}
	return nil
}

func (p *graphMLParser) close(e, parent *graphMLElement) error {
	switch parent.Name.Local + "/" + e.Name.Local {
	case "graphml/key":
		p.names[e.attr("id")] = cmp.Or(e.attr("attr.name"), e.attr("id"))
	case "key/default":
		if kind := parent.attr("for"); kind != "node" && kind != "graph" {
			p.edgeDefaults.add(cmp.Or(parent.attr("attr.name"), parent.attr("id")), string(e.text))
		}
	case "node/data", "edge/data":
		parent.data.add(cmp.Or(p.names[e.attr("key")], e.attr("key")), string(e.text))
	case "graph/node":
		p.in.Rows++
		if at := slices.Index(e.data.names, quotedKeyAttribute); at >= 0 {
			key, err := strconv.Unquote(e.data.values[at])
			if err != nil {
				return fmt.Errorf("%s %.40q: %w", quotedKeyAttribute, e.data.values[at], err)
			}
			e.data = attributes{[]string{"name"}, []string{key}}
		}
		return p.addNode(e.attr("id"), e.data)
	case "graph/edge":
		p.in.Rows++
		if directed, err := strconv.ParseBool(e.attr("directed")); err == nil {
			p.in.declare(directionOf(directed))
		} else {
			p.in.declareNamed(parent.attr("edgedefault"))
		}
		for i, name := range p.edgeDefaults.names { // of two with one name, the first counts
			e.data.add(name, p.edgeDefaults.values[i])
		}
		return p.addEdge(e.attr("source"), e.attr("target"), e.data)
	case "graphml/graph":
		if p.in.Direction == "" {
			p.in.declareNamed(e.attr("edgedefault"))
		}
	case "graph/hyperedge":
		return errors.New("a hyperedge is not an edge; list its nodes as a basket")
	}
	return nil
}
