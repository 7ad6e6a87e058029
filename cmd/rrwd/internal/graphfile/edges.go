package graphfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/rrwd/rrwd"
)

// Edges opens a file of edges in any format. They come as written, repeats and
// self-loops included; a vertex that has none comes as Edge{k, k, 0}.
func Edges(r io.Reader, opts Options) (*Reader[rrwd.Edge], error) {
	if opts.Wide {
		return nil, errors.New("--wide is for baskets; add --as baskets")
	}
	in, err := open(r, opts)
	if err != nil {
		return nil, err
	}
	parse := graphParsers[in.Format]
	if parse == nil {
		if parse, err = openEdgeTable(in, opts); err != nil {
			return nil, in.locate(err)
		}
	}
	return &Reader[rrwd.Edge]{in, func(emit func(rrwd.Edge) error) error {
		return parse(edgeSink{in, opts, emit})
	}}, nil
}

var graphParsers = map[Format]func(edgeSink) error{
	MatrixMarket: parseMatrixMarket,
	GraphML:      parseGraphML,
	GML:          parseGML,
	Pajek:        parsePajek,
	GEXF:         parseGEXF,
	NodeLink:     parseNodeLink,
	SIF:          parseSIF,
}

// An edgeSink is what every parser of edges reads from and emits to.
type edgeSink struct {
	in   *input
	opts Options
	emit func(rrwd.Edge) error
}

func (s edgeSink) edge(source, target string, weight float64) error {
	return s.emit(rrwd.Edge{Source: source, Target: target, Weight: weight})
}

func (s edgeSink) vertex(key string) error {
	s.in.Vertices++
	return s.edge(key, key, 0)
}

// The order of the roles in a table of edges.
const (
	sourceValue = iota
	targetValue
	weightValue
	directionValue
)

// endNames returns the usual names of sources and of targets, so that those at one index go together.
func endNames() (sources, targets []string) {
	const (
		pairs = "source:target source:dest source:destination src:tgt src:dst src:dest from:to " +
			"origin:dest origin:destination sender:receiver sender:recipient"
		things = "node vertex id item user product word name person character protein gene"
	)
	endings := []string{"id", "", "node", "nodeid", "vertex", "key", "name", "label"}
	for pair := range strings.FieldsSeq(pairs) {
		source, target, _ := strings.Cut(pair, ":")
		sources, targets = append(sources, usualNames(source, endings...)...), append(targets, usualNames(target, endings...)...)
	}
	for _, ending := range []string{"#id", "id#", "#", "#key", "key#", "#name", "name#"} {
		numbered := func(mark string) string { return strings.Replace(ending, "#", mark, 1) }
		sources = append(sources, usualNames(things, numbered("1"), numbered("a"))...)
		targets = append(targets, usualNames(things, numbered("2"), numbered("b"))...)
	}
	return append(sources, "startid", "vertex"), append(targets, "endid", "member")
}

func edgeRoles(opts Options) []role {
	sources, targets := endNames()
	return []role{
		sourceValue:    {flag: "source", choice: opts.Source, names: sources, partners: targets},
		targetValue:    {flag: "target", choice: opts.Target, names: targets, partners: sources},
		weightValue:    weightRole(opts),
		directionValue: {optional: true, names: []string{"type"}}, // Gephi's
	}
}

func openEdgeTable(in *input, opts Options) (func(edgeSink) error, error) {
	if err := readKONECTBanner(in); err != nil {
		return nil, err
	}
	t, err := openTable(in, edgeRoles(opts), opts)
	if err != nil {
		return nil, err
	}
	weights := newWeights(in, opts, t.ahead(weightValue))
	return func(sink edgeSink) error {
		return t.each(func(values []string) error {
			if kind := values[directionValue]; kind != "" {
				in.declareNamed(kind)
			}
			source, target := values[sourceValue], values[targetValue]
			if target == "" {
				if weight := values[weightValue]; weight != "" && weight != "0" {
					return fmt.Errorf("%.40q has the weight %.40q but no target", source, weight)
				}
				return sink.vertex(source)
			}
			weight, err := weights.parse(values[weightValue])
			if err != nil {
				return err
			}
			return sink.edge(source, target, weight)
		})
	}, nil
}

// readKONECTBanner notes what a first comment such as "% sym positive" declares.
func readKONECTBanner(in *input) error {
	banner, _ := leadingComments(in)
	switch {
	case strings.HasPrefix(banner, "% sym "):
		in.declare(Undirected)
	case strings.HasPrefix(banner, "% asym "):
		in.declare(Directed)
	case strings.HasPrefix(banner, "% bip "):
		return fmt.Errorf("%.40q declares that each column numbers its own kind of vertex; read it with --as baskets", banner)
	}
	return nil
}
