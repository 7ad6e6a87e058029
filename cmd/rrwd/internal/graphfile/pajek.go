package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// maxPajekVertices keeps a one-line file from yielding vertices without end.
const maxPajekVertices = 100_000_000

// Pajek and igraph write a quote, and may write any character, as its number.
var numberedCharacter = regexp.MustCompile(`&#\d+;`)

// A pajekParser reads sections such as *Vertices and *Edges. Vertices are
// numbered from 1, and one that is not listed has its number for a key.
type pajekParser struct {
	*network
	vertices  int
	firstMode int // in a network of two kinds of vertices, how many are of the first
	section   string
	matrixRow int
}

func parsePajek(sink edgeSink) error {
	p := pajekParser{network: newNetwork(sink, "label")}
	if err := eachRow(p.in, numbered, p.row); err != nil {
		return err
	}
	if p.section == "" && p.in.Skipped > 0 {
		return errors.New("there is no *Vertices in the file")
	}
	for number := range p.vertices {
		id := strconv.Itoa(number + 1)
		if _, known := p.byID[id]; known {
			continue
		}
		// Not added as a node, so that a large count alone takes no memory.
		if err := p.checkUnused(id); err != nil {
			return err
		}
		if err := p.vertex(id); err != nil {
			return err
		}
	}
	return p.finish()
}

func (p *pajekParser) row(cells []string) error {
	if strings.HasPrefix(cells[0], "*") {
		p.in.notData()
		return p.begin(cells)
	}
	switch p.section {
	case "": // a title
		p.in.notData()
		return nil
	case "*vertices":
		id, err := vertexNumber(cells[0], p.vertices)
		if err != nil {
			return err
		}
		return p.addNode(id, attributes{[]string{"label"}, []string{numberedCharacter.ReplaceAllStringFunc(cellAt(cells, 1), html.UnescapeString)}})
	case "*edges", "*arcs":
		weight := cellAt(cells, 2)
		if len(cells) > 3 && !isNumber(weight) { // a style such as "c Blue"
			weight = ""
		}
		return p.connect(cells[0], cellAt(cells, 1), weight)
	case "*edgeslist", "*arcslist":
		for _, target := range cells[1:] {
			if err := p.connect(cells[0], target, ""); err != nil {
				return err
			}
		}
		return nil
	case "*matrix":
		return p.matrix(cells)
	default:
		return fmt.Errorf("%.40q stands before *Vertices", cells)
	}
}

func (p *pajekParser) begin(cells []string) (err error) {
	switch p.section, p.matrixRow = strings.ToLower(cells[0]), 0; p.section {
	case "*network", "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix":
		return nil
	case "*vertices":
		if p.vertices > 0 {
			return errors.New("a second network begins; give each a file of its own")
		}
		if p.vertices, err = strconv.Atoi(cellAt(cells, 1)); err != nil || p.vertices < 0 || p.vertices > maxPajekVertices {
			return fmt.Errorf("*Vertices %.40q is not a count up to the limit of %d", cellAt(cells, 1), maxPajekVertices)
		}
		if p.firstMode, _ = strconv.Atoi(cellAt(cells, 2)); p.firstMode < 0 || p.firstMode > p.vertices {
			return fmt.Errorf("*Vertices gives %d of %d vertices to the first kind", p.firstMode, p.vertices)
		}
		return nil
	default:
		return fmt.Errorf("the section %.40q is not part of a network", cells[0])
	}
}

func (p *pajekParser) matrix(cells []string) error {
	// With two kinds of vertices, the rows are the first and the columns the second.
	if columns := p.vertices - p.firstMode; len(cells) != columns {
		return fmt.Errorf("a row of the matrix has %d numbers for %d vertices", len(cells), columns)
	}
	if p.matrixRow++; p.firstMode > 0 && p.matrixRow > p.firstMode {
		return fmt.Errorf("the matrix has more rows than the %d vertices of the first kind", p.firstMode)
	}
	for column, cell := range cells {
		if weight, ok := plainNumber(cell); ok && weight == 0 {
			continue
		}
		if err := p.connect(strconv.Itoa(p.matrixRow), strconv.Itoa(p.firstMode+column+1), cell); err != nil {
			return err
		}
	}
	return nil
}

func (p *pajekParser) connect(sourceCell, targetCell, weightCell string) error {
	source, sourceErr := p.id(sourceCell)
	target, targetErr := p.id(targetCell)
	weight, weightErr := p.weights.parseUnnamed(weightCell)
	if err := cmp.Or(sourceErr, targetErr, weightErr); err != nil {
		return err
	}
	p.in.declare(directionOf(strings.HasPrefix(p.section, "*arcs") || p.section == "*matrix" && p.firstMode == 0))
	return p.addLink(link{[2]string{source, target}, weight, p.in.row})
}

// id checks a vertex's number, and adds the vertex if it was not listed.
func (p *pajekParser) id(cell string) (string, error) {
	id, err := vertexNumber(cell, p.vertices)
	if _, known := p.byID[id]; err != nil || known {
		return id, err
	}
	return id, p.addNode(id, attributes{})
}
