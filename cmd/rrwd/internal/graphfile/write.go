package graphfile

import (
	"fmt"
	"io"
	"iter"
	"strconv"

	"github.com/rrwd/rrwd"
)

// A shape describes rows of one or two keys and some numbers.
type shape struct {
	ends      []string
	numbers   []string
	whole     bool      // the numbers are integers
	direction Direction // empty if the rows are not edges
}

// lone reports whether a row of edges is a vertex alone, and so has no numbers.
func (s shape) lone(r record) bool { return s.direction != "" && r.target == "" }

// A record is one row of a shape.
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
	s := shape{ends: []string{"source", "target"}, numbers: []string{"weight"}, direction: directionOf(directed)}
	return write(w, format, s, edges, func(e rrwd.Edge) record {
		if e.Source == e.Target && e.Weight == 0 {
			return record{source: e.Source}
		}
		return record{e.Source, e.Target, [2]float64{e.Weight}}
	})
}

// WriteClusters writes each membership as a directed edge from vertex to member.
func WriteClusters(w io.Writer, format Format, memberships iter.Seq2[rrwd.Membership, error]) error {
	s := shape{ends: []string{"vertex", "member"}, numbers: []string{"level", "support"}, whole: true, direction: Directed}
	return write(w, format, s, memberships, func(m rrwd.Membership) record {
		return record{m.Vertex, m.Key, [2]float64{float64(m.Level), float64(m.Support)}}
	})
}

// WriteCommunities writes each vertex with its community.
func WriteCommunities(w io.Writer, format Format, members iter.Seq2[rrwd.CommunityMember, error]) error {
	s := shape{ends: []string{"vertex"}, numbers: []string{"community"}, whole: true}
	return write(w, format, s, members, func(m rrwd.CommunityMember) record {
		return record{source: m.Vertex, numbers: [2]float64{float64(m.Community)}}
	})
}

var encoders = map[Format]func(shape) encoder{
	CSV:       func(s shape) encoder { return csvEncoder{s} },
	JSONLines: func(s shape) encoder { return jsonLinesEncoder{s} },
	GraphML:   func(s shape) encoder { return graphMLEncoder{s, map[string]int{}} },
}

// CheckWritable reports why edges, or else communities, cannot be written in the format.
func (f Format) CheckWritable(edges bool) error {
	switch {
	case encoders[f] == nil:
		return fmt.Errorf("--format %q is none of %s, %s and %s", f, CSV, JSONLines, GraphML)
	case f == GraphML && !edges:
		return fmt.Errorf("communities have no edges: --format must be %s or %s", CSV, JSONLines)
	}
	return nil
}

func write[T any](w io.Writer, format Format, s shape, values iter.Seq2[T, error], toRecord func(T) record) error {
	if err := format.CheckWritable(s.direction != ""); err != nil {
		return err
	}
	enc := encoders[format](s)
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
