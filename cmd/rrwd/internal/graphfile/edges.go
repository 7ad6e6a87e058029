package graphfile

import (
	"fmt"
	"io"

	"github.com/rrwd/rrwd"
)

// Edges opens a file of edges in any format. They come as written, repeats and
// self-loops included; a vertex that has none comes as Edge{k, k, 0}.
func Edges(r io.Reader, opts Options) (*Reader[rrwd.Edge], error) {
	return openReader(r, opts, func(in *input, opts Options) (parser[rrwd.Edge], error) {
		parse := graphParsers[in.Format]
		if parse == nil {
			return openEdgeRows(in, opts)
		}
		if opts.Wide || opts.Matrix || opts.Split+opts.Records+opts.SkipBad != "" || len(opts.Where) > 0 {
			return nil, fmt.Errorf("--wide, --matrix, --split, --records, --where and --skip-bad are for tables, and this is %s", in.Format)
		}
		return func(emit func(rrwd.Edge) error) error { return parse(edgeSink{in, opts, emit}) }, nil
	})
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
	err := s.edge(key, key, 0)
	if err == nil {
		s.in.Vertices++
	}
	return err
}
