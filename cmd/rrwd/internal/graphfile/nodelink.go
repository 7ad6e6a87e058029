package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// nodeLinkList matches where a node-link document lists nodes or links, or one of a link's ends.
var nodeLinkList = regexp.MustCompile(`^(?:/graph|/elements)?/(?:(nodes)/0|(?:links|edges)/0(?:/data)?/(?:source|from))$`)

// isNodeLink reports whether a text begins a single JSON object that lists nodes or links.
func isNodeLink(start string) (found bool) {
	decoder := jsontext.NewDecoder(strings.NewReader(start))
	for decoder.PeekKind() == '{' || decoder.StackDepth() > 0 {
		if _, err := decoder.ReadToken(); err != nil {
			break
		}
		if decoder.StackDepth() == 0 {
			return found && decoder.PeekKind() != '{'
		}
		found = found || decoder.StackDepth() <= 5 && nodeLinkList.MatchString(string(decoder.StackPointer()))
	}
	return found
}

// A nodeLinkParser reads a JSON object with a list of nodes and one of links, as networkx, D3 and
// Cytoscape.js write it.
type nodeLinkParser struct {
	*network
	limited  *io.LimitedReader
	decoder  *jsontext.Decoder
	hasLinks bool
}

func parseNodeLink(sink edgeSink) error {
	p := nodeLinkParser{network: newNetwork(sink), limited: &io.LimitedReader{R: sink.in.remainder(), N: MaxLineBytes}}
	p.in.row, p.decoder = 0, jsontext.NewDecoder(p.limited)
	err := p.members(p.member)
	if err == nil {
		if _, err = p.decoder.ReadToken(); err == nil {
			err = errors.New("more follows the graph; give each a file of its own")
		} else if isEnd(err) {
			err = nil
		}
	}
	switch {
	case p.limited.N == 0:
		return fmt.Errorf("a node, a link or another member is %w", errTooLong)
	case err != nil:
		return err
	case !p.hasLinks:
		return errors.New(`the graph has no list of "links" or "edges"`)
	}
	return p.finish()
}

// members calls read with each name in an object, to take its value.
func (p *nodeLinkParser) members(read func(name string) error) error {
	if token, err := p.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return cmp.Or(err, fmt.Errorf("%.40s stands where an object should", token))
	}
	if p.decoder.StackDepth() > MaxDepth {
		return errTooDeep
	}
	for {
		name, err := p.decoder.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		if err := read(name.String()); err != nil {
			return err
		}
	}
}

func (p *nodeLinkParser) member(name string) error {
	p.limited.N = MaxLineBytes
	switch kind := p.decoder.PeekKind(); {
	case kind == '{' && (name == "graph" || name == "elements"):
		return p.members(p.member)
	case kind == '[' && name == "nodes":
		return p.readNodes()
	case kind == '[' && (name == "links" || name == "edges"):
		p.hasLinks = true
		return p.list("link", func(_ int, a attributes) error {
			return p.addEdge(cmp.Or(a.get("source"), a.get("from")), cmp.Or(a.get("target"), a.get("to")), a)
		})
	case name == "directed" && kind == 't' && p.in.Values > 0:
		return errors.New(`"directed" comes after the links; move it above them`)
	case name == "directed" && (kind == 't' || kind == 'f'):
		p.in.declare(directionOf(kind == 't'))
	}
	return p.decoder.SkipValue()
}

func (p *nodeLinkParser) readNodes() error {
	numbered := false
	err := p.list("node", func(index int, a attributes) error {
		id := cmp.Or(a.get("id"), a.get("key"))
		if p.keyRole.names = nil; id == "" {
			id, p.keyRole.names = strconv.Itoa(index), []string{"name", "label"}
		}
		numbered = numbered || isDigits(id) && id != strconv.Itoa(index)
		return p.addNode(id, a)
	})
	// D3 knows a node by its place in the list too, which is safe unless ids are other numbers.
	for index, node := range p.nodes {
		if _, known := p.byID[node.key]; !known {
			p.byID[node.key] = index
		}
		if !numbered {
			p.byID[strconv.Itoa(index)] = index
		}
	}
	return err
}

func (p *nodeLinkParser) list(what string, use func(index int, a attributes) error) error {
	_, err := p.decoder.ReadToken()
	for index := 0; err == nil && p.decoder.PeekKind() != ']'; index++ {
		p.limited.N = MaxLineBytes
		p.in.Rows++
		var a attributes
		if what == "node" && p.decoder.PeekKind() != '{' {
			err = p.attribute("id", &a)
		} else {
			err = p.members(func(name string) error { return p.attribute(name, &a) })
		}
		if err == nil {
			err = use(index, a)
		}
		if err != nil {
			return fmt.Errorf("%s %d: %w", what, index+1, err)
		}
	}
	_, err = p.decoder.ReadToken()
	return err
}

func (p *nodeLinkParser) attribute(name string, a *attributes) error {
	switch kind := p.decoder.PeekKind(); {
	case kind == '{' && (name == "data" || name == "attributes"):
		return p.members(func(name string) error { return p.attribute(name, a) })
	case kind == '{' && (name == "source" || name == "target"): // D3 puts the nodes themselves in a link
		var node attributes
		err := p.members(func(name string) error { return p.attribute(name, &node) })
		a.add(name, cmp.Or(node.get("id"), node.get("index"), node.get("name")))
		return err
	case kind == '{' || kind == 'n':
		return p.decoder.SkipValue()
	case kind == '[': // networkx writes a tuple as a list
		value, err := p.decoder.ReadValue()
		if value = slices.Clone(value); err == nil {
			err = value.Compact()
		}
		a.add(name, string(value))
		return err
	}
	token, err := p.decoder.ReadToken()
	if err == nil {
		a.add(name, token.String())
	}
	return err
}
