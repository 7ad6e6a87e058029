package graphfile

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"
)

// GML is a list of names and values, where a value may be a [list] in turn.
type gmlParser struct {
	*network
	rest string // of the current line
}

func parseGML(sink edgeSink) error {
	p := gmlParser{network: newNetwork(sink, "label", "name")}
	defer func() { p.in.Lines, p.in.Continued = 0, 0 }()
	if _, err := p.list(nil); err != nil {
		return err
	}
	if p.in.Direction == "" {
		return errors.New("there is no graph [ ... ] in the file")
	}
	return p.finish()
}

// list reads up to the bracket that closes the list at path, and returns its plain values.
func (p *gmlParser) list(path []string) (a attributes, err error) {
	if len(path) > MaxDepth {
		return a, errTooDeep
	}
	for {
		name, err := p.token()
		switch {
		case isEnd(err) && len(path) == 0, name == "]" && len(path) > 0:
			return a, nil
		case isEnd(err):
			return a, fmt.Errorf("the file ends inside %.40s [ ... ]", path[len(path)-1])
		case err != nil:
			return a, err
		case strings.ContainsAny(name, `[]"`):
			return a, fmt.Errorf("%.40s stands where a name should", name)
		}
		row := p.in.row
		value, err := p.token()
		switch {
		case isEnd(err) || value == "]":
			return a, fmt.Errorf("%.40s has no value", name)
		case err != nil:
			return a, err
		case value != "[" && (name == "id" || name == "source" || name == "target"):
			a.add(name, gmlText(paddedInteger.ReplaceAllString(value, "$1$2")))
		case value != "[":
			a.add(name, gmlText(value))
		default:
			if p.in.Direction == "" && name == "edge" && len(path) == 1 && path[0] == "graph" {
				p.in.declare(gmlDirection(a)) // an import settles it at the first edge
			}
			if err := p.sublist(append(path, name), row); err != nil {
				return a, err
			}
		}
	}
}

func (p *gmlParser) sublist(path []string, row int) error {
	a, err := p.list(path)
	if err != nil {
		return err
	}
	p.in.row = row
	switch strings.Join(path, "/") {
	case "graph":
		if p.in.Direction == Undirected && gmlDirection(a) == Directed {
			return errors.New("directed 1 comes after the first edge; move it above the edges")
		}
		p.in.declare(gmlDirection(a))
	case "graph/node":
		p.in.Rows++
		id := a.get("id")
		return p.addNode(id, a)
	case "graph/edge":
		p.in.Rows++
		source, target := a.get("source"), a.get("target")
		return p.addEdge(source, target, a)
	}
	return nil
}

func gmlDirection(graph attributes) Direction { return directionOf(graph.get("directed") == "1") }

// token returns a bracket, a word, or a string with its quotes.
func (p *gmlParser) token() (token string, err error) {
	for p.rest = trimLeft(p.rest, ""); p.rest == "" || p.rest[0] == '#'; p.rest = trimLeft(p.rest, "") {
		if p.rest, err = p.in.line(); err != nil {
			return "", err
		}
	}
	if p.rest[0] == '"' {
		text, rest, err := unquote(p.in, p.rest[1:])
		p.rest = rest
		return `"` + text + `"`, err
	}
	end := strings.IndexAny(p.rest, " \t[]")
	if end < 0 {
		end = len(p.rest)
	}
	token, p.rest = p.rest[:max(end, 1)], p.rest[max(end, 1):]
	return token, nil
}

// paddedInteger matches the spellings of a number, such as 01 and +1, which are one id.
var paddedInteger = regexp.MustCompile(`^(?:\+|(-))?0*(\d+)$`)

// Only whole entities: html.UnescapeString alone would also change "a&copy=1".
var entity = regexp.MustCompile(`&#?\w+;`)

func gmlText(token string) string {
	if token[0] != '"' {
		return token
	}
	return entity.ReplaceAllStringFunc(token[1:len(token)-1], html.UnescapeString)
}
