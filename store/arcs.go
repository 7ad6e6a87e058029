package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/rrwd/rrwd/rrw"
)

// An ArcReader loads just the arcs of neighbourhoods that steps ask for.
type ArcReader struct {
	seed rrw.Seed
	find func(vertex rrw.ID, part int32) []byte
	// load makes rows available to find. It is nil if they all are.
	load      func(context.Context, columns) error
	requested map[arcOf]bool
}

type arcOf struct {
	*rrw.Neighbourhood
	rrw.Arc
}

func (a arcOf) part() int32 { return arcPart(a.Arc, len(a.Tiers)) }

// ReadArcs returns a reader of the stored edges, as this transaction has left them.
func (t *Tx) ReadArcs() *ArcReader {
	s := t.newSheet(Edges)
	return &ArcReader{
		seed: rrw.Seed(t.Settings.Seed),
		find: func(vertex rrw.ID, part int32) []byte { return findPart(s.stored[vertex], part) },
		load: s.loadParts,
	}
}

// Tops returns the neighbourhood of each vertex, with only its top tier loaded.
func (r *ArcReader) Tops(ctx context.Context, vertices []rrw.ID) (tops []*rrw.Neighbourhood, err error) {
	if r.load != nil {
		err = r.load(ctx, columns{vertices: signed(vertices), parts: make([]int32, len(vertices))})
	}
	tops = make([]*rrw.Neighbourhood, len(vertices))
	for i := 0; i < len(vertices) && err == nil; i++ {
		tops[i], err = unpackTop(r.seed, vertices[i], r.find(vertices[i], 0))
	}
	return tops, err
}

// Request asks for an arc, and reports whether it is loaded now. If not, [ArcReader.Fetch] loads it.
func (r *ArcReader) Request(n *rrw.Neighbourhood, arc rrw.Arc) bool {
	if r.load == nil && r.fill(arcOf{n, arc}) {
		return true
	}
	if r.requested == nil {
		r.requested = make(map[arcOf]bool)
	}
	r.requested[arcOf{n, arc}] = true
	return false
}

// Fetch loads the requested arcs in one round trip.
func (r *ArcReader) Fetch(ctx context.Context) error {
	if r.load != nil {
		var wanted columns
		for arc := range r.requested {
			wanted.add(row{vertex: arc.Vertex, part: arc.part()})
		}
		if err := r.load(ctx, wanted); err != nil {
			return err
		}
	}
	for arc := range r.requested {
		if !r.fill(arc) {
			return damagedEdges(arc.Vertex)
		}
	}
	clear(r.requested)
	return nil
}

func (r *ArcReader) fill(arc arcOf) bool {
	edges := unpackArc(nil, r.find(arc.Vertex, arc.part()))
	arc.Tiers[arc.Tier].Arcs[arc.Index] = edges
	return edges != nil
}

// An EdgeCopy is edge rows kept outside the database, in order of vertex and part. A build walks
// over such copies, which spares the server from sending the graph once for every step.
type EdgeCopy []byte

// A copied row is its vertex (8), its part (4), the length of its data (4) and the data.
const copyHeader = 16

func (c *EdgeCopy) add(rows []row) {
	for _, r := range rows {
		*c = binary.BigEndian.AppendUint64(*c, r.vertex)
		*c = binary.BigEndian.AppendUint32(*c, uint32(r.part))
		*c = binary.BigEndian.AppendUint32(*c, uint32(len(r.data)))
		*c = append(*c, r.data...)
	}
}

// ReadArcs returns a reader of the copy.
func (c EdgeCopy) ReadArcs(seed rrw.Seed) *ArcReader {
	var rows []row
	for len(c) > 0 {
		end := copyHeader + binary.BigEndian.Uint32(c[12:])
		rows = append(rows, row{binary.BigEndian.Uint64(c), int32(binary.BigEndian.Uint32(c[8:])), c[copyHeader:end]})
		c = c[end:]
	}
	find := func(vertex rrw.ID, part int32) []byte {
		i, found := slices.BinarySearchFunc(rows, row{vertex: vertex, part: part}, func(a, b row) int {
			return cmp.Or(cmp.Compare(a.vertex, b.vertex), byPart(a, b))
		})
		if !found {
			return nil
		}
		return rows[i].data
	}
	return &ArcReader{seed: seed, find: find}
}
