package graphfile

import (
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/rrwd/rrwd"
)

// A shape describes rows of one or two keys, then some numbers, and then some texts.
type shape struct {
	ends      []string
	numbers   []string
	texts     []string
	whole     bool              // the numbers are integers
	direction Direction         // empty if the rows are not edges
	labels    map[string]string // unless it is nil, the texts are the labels of the keys
}

// labelColumns names the columns that labels add.
func (s shape) labelColumns() (names []string) {
	if len(s.numbers) == 0 {
		return []string{"label"}
	}
	for _, end := range s.ends {
		names = append(names, end+"_label")
	}
	return names
}

// lone reports whether a row of edges is a vertex alone, and so has no numbers.
func (s shape) lone(r record) bool { return s.direction != "" && r.target == "" }

// A record is one row of a shape.
type record struct {
	source, target string
	numbers        [2]float64
	texts          [3]string
}

// An encoder appends the parts of a file to a buffer.
type encoder interface {
	begin(buf []byte) []byte
	record(buf []byte, r record) []byte
	end(buf []byte) []byte
}

// WriteEdges writes a graph that [Edges] reads back exactly. Edge{k, k, 0} is a
// vertex without edges. Give each edge of an undirected graph once.
func WriteEdges(w io.Writer, format Format, edges iter.Seq2[rrwd.Edge, error], directed bool, labels map[string]string) error {
	s := shape{ends: []string{"source", "target"}, numbers: []string{"weight"}, direction: directionOf(directed), labels: labels}
	return write(w, format, s, edges, func(e rrwd.Edge) record {
		if e.Source == e.Target && e.Weight == 0 {
			return record{source: e.Source}
		}
		return record{source: e.Source, target: e.Target, numbers: [2]float64{e.Weight}}
	})
}

// WriteClusters writes each membership as a directed edge from vertex to member.
func WriteClusters(w io.Writer, format Format, memberships iter.Seq2[rrwd.Membership, error], labels map[string]string) error {
	s := shape{ends: []string{"vertex", "member"}, numbers: []string{"level", "support"}, whole: true, direction: Directed, labels: labels}
	return write(w, format, s, memberships, func(m rrwd.Membership) record {
		return record{source: m.Vertex, target: m.Key, numbers: [2]float64{float64(m.Level), float64(m.Support)}}
	})
}

// WriteCommunities writes each vertex with its community.
func WriteCommunities(w io.Writer, format Format, members iter.Seq2[rrwd.CommunityMember, error], labels map[string]string) error {
	s := shape{ends: []string{"vertex"}, numbers: []string{"community"}, whole: true, labels: labels}
	return write(w, format, s, members, func(m rrwd.CommunityMember) record {
		return record{source: m.Vertex, numbers: [2]float64{float64(m.Community)}}
	})
}

// WriteLabels writes labels that [Names] reads back, in the order of their keys.
func WriteLabels(w io.Writer, format Format, labels map[string]string) error {
	keys := func(yield func(string, error) bool) {
		slices.Values(slices.Sorted(maps.Keys(labels)))(func(key string) bool { return yield(key, nil) })
	}
	return write(w, format, shape{ends: []string{"vertex"}, labels: labels}, keys, func(key string) record { return record{source: key} })
}

var encoders = map[Format]func(shape) encoder{
	CSV:       func(s shape) encoder { return csvEncoder{s} },
	JSONLines: func(s shape) encoder { return jsonLinesEncoder{s} },
	GraphML:   func(s shape) encoder { return graphMLEncoder{s, map[string]int{}} },
	Parquet:   newParquetEncoder,
}

// CheckWritable reports why edges, or else other rows, cannot be written in the format.
func (f Format) CheckWritable(edges bool) error {
	switch {
	case encoders[f] == nil:
		return fmt.Errorf("--format %q is none of %s, %s, %s and %s", f, CSV, JSONLines, Parquet, GraphML)
	case f == GraphML && !edges:
		return fmt.Errorf("labels and communities have no edges: --format must be %s, %s or %s", CSV, JSONLines, Parquet)
	}
	return nil
}

func write[T any](w io.Writer, format Format, s shape, values iter.Seq2[T, error], toRecord func(T) record) error {
	if err := format.CheckWritable(s.direction != ""); err != nil {
		return err
	}
	if s.labels != nil || len(s.numbers) == 0 {
		s.texts = s.labelColumns()
	}
	enc := encoders[format](s)
	buf := enc.begin(nil)
	for value, err := range values {
		if err != nil {
			return err
		}
		r := toRecord(value)
		if s.labels != nil {
			r.texts[0], r.texts[1] = s.labels[r.source], s.labels[r.target]
		}
		if buf = enc.record(buf, r); len(buf) >= blockBytes {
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
