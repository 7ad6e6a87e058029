package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// quotedKeyAttribute holds, as a Go string literal, a key that XML cannot.
const quotedKeyAttribute = "rrwd_quoted_key"

// A graphMLParser flattens nested graphs.
type graphMLParser struct {
	*network
	names        map[string]string // of attributes, by key id
	edgeDefaults attributes
}

func parseGraphML(sink edgeSink) error {
	p := graphMLParser{network: newNetwork(sink, "name"), names: map[string]string{}}
	if err := walkXML(p.in, "graphml", p.close); err != nil {
		return err
	}
	return p.finish()
}

func (p *graphMLParser) close(e *xmlElement) error {
	switch parent := e.parent; e.path() {
	case "graphml/key":
		p.names[e.attr("id")] = cmp.Or(e.attr("attr.name"), e.attr("id"))
		if e.attr("for") == "edge" && p.in.Rows == 0 {
			p.weights.declared(p.names[e.attr("id")])
		}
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
