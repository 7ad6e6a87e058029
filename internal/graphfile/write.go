package graphfile

import (
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/rrwd/rrwd"
)

// A shape describes rows that join two keys and carry some numbers.
type shape struct {
	ends      [2]string
	numbers   []string
	whole     bool // the numbers are integers
	direction Direction
}

// A record is one row of a shape. Without a target it is a vertex alone.
type record struct {
	source, target string
	numbers        [2]float64
}

// An encoder appends the parts of a file to a buffer.
type encoder interface {
	begin(buf []byte) []byte
	record(buf []byte, r record) []byte
	end(buf []byte) []byte
}

// WriteEdges writes a graph that [Edges] reads back exactly. Edge{k, k, 0} is a
// vertex without edges. Give each edge of an undirected graph once.
func WriteEdges(w io.Writer, format Format, edges iter.Seq2[rrwd.Edge, error], directed bool) error {
	s := shape{ends: [2]string{"source", "target"}, numbers: []string{"weight"}, direction: directionOf(directed)}
	return write(w, format, s, edges, func(e rrwd.Edge) record {
		if e.Source == e.Target && e.Weight == 0 {
			return record{source: e.Source}
		}
		return record{e.Source, e.Target, [2]float64{e.Weight}}
	})
}

// WriteClusters writes each membership as a directed edge from vertex to member.
func WriteClusters(w io.Writer, format Format, memberships iter.Seq2[rrwd.Membership, error]) error {
	s := shape{ends: [2]string{"vertex", "member"}, numbers: []string{"level", "support"}, whole: true, direction: Directed}
	return write(w, format, s, memberships, func(m rrwd.Membership) record {
		return record{m.Vertex, m.Key, [2]float64{float64(m.Level), float64(m.Support)}}
	})
}

func write[T any](w io.Writer, format Format, s shape, values iter.Seq2[T, error], toRecord func(T) record) error {
	var enc encoder
	switch format {
	case CSV:
		enc = csvEncoder{s}
	case JSONLines:
		enc = jsonLinesEncoder{s}
	case GraphML:
		enc = graphMLEncoder{s, map[string]int{}}
	default:
		return fmt.Errorf("--format %q is none of %s, %s and %s", format, CSV, JSONLines, GraphML)
	}
	buf := enc.begin(nil)
	for value, err := range values {
		if err != nil {
			return err
		}
		if buf = enc.record(buf, toRecord(value)); len(buf) >= blockBytes {
			if _, err := w.Write(buf); err != nil {
				return err
			}
			buf = buf[:0]
		}
	}
	_, err := w.Write(enc.end(buf))
	return err
}

// appendNumber writes the fewest digits that read back as the same bits, and
// keeps counts out of scientific notation.
func appendNumber(buf []byte, x float64) []byte {
	if x >= 1 && x < 1e21 {
		return strconv.AppendFloat(buf, x, 'f', -1, 64)
	}
	return strconv.AppendFloat(buf, x, 'g', -1, 64)
}
