package graphfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A gexfParser reads Gephi's format. Nested nodes are flattened, and the times of a dynamic graph are ignored.
type gexfParser struct {
	*network
	titles       map[[2]string]string // of attributes, by class and id
	edgeDefaults attributes
}

func parseGEXF(sink edgeSink) error {
	p := gexfParser{network: newNetwork(sink, "label"), titles: map[[2]string]string{}}
	if err := walkXML(p.in, "gexf", p.close); err != nil {
		return err
	}
	return p.finish()
}

func (p *gexfParser) close(e *xmlElement) error {
	switch e.path() {
	case "attributes/attribute":
		p.titles[[2]string{e.parent.attr("class"), e.attr("id")}] = e.attr("title")
	case "attribute/default":
		if e.parent.parent.attr("class") == "edge" {
			p.edgeDefaults.add(cmp.Or(e.parent.attr("title"), e.parent.attr("id")), string(e.text))
		}
	case "attvalues/attvalue":
		owner, id := e.parent.parent, cmp.Or(e.attr("for"), e.attr("id"))
		name, value := cmp.Or(p.titles[[2]string{owner.Name.Local, id}], id), e.attr("value")
		if !slices.Contains(owner.data.names, name) {
			owner.data.add(name, value)
		} else if owner.Name.Local == "edge" && owner.data.get(name) != value && p.weights.role.pick(attributes{[]string{name}, []string{value}}) != "" {
			return fmt.Errorf("an edge's %.40q changes over time; export one period, or say --weight %s", name, NoColumn)
		}
	case "nodes/node":
		p.in.Rows++
		if label := e.attr("label"); label != "" {
			e.data.names, e.data.values = slices.Insert(e.data.names, 0, "label"), slices.Insert(e.data.values, 0, label)
		}
		return p.addNode(e.attr("id"), e.data)
	case "edges/edge":
		p.in.Rows++
		return p.closeEdge(e)
	case "gexf/graph":
		if p.in.Direction == "" {
			p.in.declare(directionOf(e.attr("defaultedgetype") == "directed"))
		}
	}
	return nil
}

func (p *gexfParser) closeEdge(e *xmlElement) error {
	if weight := e.attr("weight"); weight != "" {
		e.data.add("weight", weight)
	}
	for i, name := range p.edgeDefaults.names { // of two with one name, the first counts
		e.data.add(name, p.edgeDefaults.values[i])
	}
	graph := e
	for graph.Name.Local != "graph" && graph.parent != nil {
		graph = graph.parent
	}
	usual := strings.ToLower(graph.attr("defaultedgetype"))
	kind, source, target := cmp.Or(strings.ToLower(e.attr("type")), usual), e.attr("source"), e.attr("target")
	bothWays := kind == "mutual" && usual == "directed"
	p.in.declare(directionOf(kind == "directed" || bothWays))
	if err := p.addEdge(source, target, e.data); err != nil || !bothWays || source == target {
		return err
	}
	return p.addEdge(target, source, e.data)
}
