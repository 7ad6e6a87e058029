package store

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/rrwd/rrwd/rrw"
)

// An edge row is one arc of a neighbourhood:
//
//	weight width (1) | tiers (1) | for each: its arcs (4), the next tier's threshold (8) | edges
//
// An edge is an id (8) and the leading bytes of its weight: counts end in zeros, which are cut.
// Part 0 is the top tier, and it alone describes the tiers below. The arcs of the first tier are
// the parts from 1, and those of the tiers in between have negative parts.
const (
	edgeHeader = 2
	tierHeader = 12
	idBytes    = 8
)

func arcPart(arc rrw.Arc, tiers int) int32 {
	switch arc.Tier {
	case tiers - 1:
		return 0
	case 0:
		return int32(1 + arc.Index)
	}
	return -int32(arc.Tier<<24 | arc.Index)
}

func packArc(data []byte, edges []rrw.Neighbour, described []rrw.Tier) []byte {
	var used uint64
	for _, edge := range edges {
		used |= math.Float64bits(edge.Weight)
	}
	width := 8 - bits.TrailingZeros64(used)/8
	data = append(data, byte(width), byte(max(len(described)-1, 0)))
	for i := 1; i < len(described); i++ {
		data = binary.BigEndian.AppendUint32(data, uint32(len(described[i-1].Arcs)))
		data = binary.BigEndian.AppendUint64(data, math.Float64bits(described[i].Above))
	}
	at := len(data)
	data = slices.Grow(data, len(edges)*(idBytes+width)+8)
	for _, edge := range edges {
		entry := data[at : at+16]
		binary.BigEndian.PutUint64(entry, edge.ID)
		binary.BigEndian.PutUint64(entry[idBytes:], math.Float64bits(edge.Weight))
		at += idBytes + width
	}
	return data[:at]
}

// arcEntries returns the packed edges of a row and the size of each, or 0 if it is malformed.
func arcEntries(data []byte) (entries []byte, size int) {
	if len(data) < edgeHeader || data[0] > 8 || len(data) < edgeHeader+tierHeader*int(data[1]) {
		return nil, 0
	}
	entries, size = data[edgeHeader+tierHeader*int(data[1]):], idBytes+int(data[0])
	if len(entries)%size != 0 {
		return nil, 0
	}
	return entries, size
}

// unpackArc appends a row's edges. The result is nil only if the row is missing or malformed.
func unpackArc(edges []rrw.Neighbour, data []byte) []rrw.Neighbour {
	entries, size := arcEntries(data)
	if size == 0 {
		return nil
	}
	if edges == nil {
		edges = make([]rrw.Neighbour, 0, len(entries)/size)
	}
	cut := uint(16-size) * 8
	for ; len(entries) > 0; entries = entries[size:] {
		// The weight is the end of the entry's last eight bytes.
		weight := math.Float64frombits(binary.BigEndian.Uint64(entries[size-8:]) << cut)
		edges = append(edges, rrw.Neighbour{ID: binary.BigEndian.Uint64(entries), Weight: weight})
	}
	return edges
}

// unpackTop returns a neighbourhood with only its top tier loaded. No row means no edges.
func unpackTop(seed rrw.Seed, vertex rrw.ID, data []byte) (*rrw.Neighbourhood, error) {
	if data == nil {
		return rrw.Index(rrw.NewRing(seed, vertex, nil), nil), nil
	}
	top := unpackArc(nil, data)
	if top == nil {
		return nil, damagedEdges(vertex)
	}
	tiers := make([]rrw.Tier, 1+int(data[1]))
	for i := range len(tiers) - 1 {
		header := data[edgeHeader+tierHeader*i:]
		tiers[i].Arcs = make([][]rrw.Neighbour, binary.BigEndian.Uint32(header))
		tiers[i+1].Above = math.Float64frombits(binary.BigEndian.Uint64(header[4:]))
	}
	tiers[len(tiers)-1].Arcs = [][]rrw.Neighbour{top}
	return &rrw.Neighbourhood{Ring: rrw.NewRing(seed, vertex, nil), Tiers: tiers}, nil
}

// rowSeed orders the edges of a vertex that has only one row, whatever the setting is. That spares a
// new seed from rewriting most edges, and costs the default one nothing.
const rowSeed rrw.Seed = 1

// unpackStoredTop is unpackTop for a row of a table, as opposed to one of an [EdgeCopy].
func unpackStoredTop(seed rrw.Seed, vertex rrw.ID, data []byte, sorter *rrw.RingSorter) (*rrw.Neighbourhood, error) {
	n, err := unpackTop(seed, vertex, data)
	if err == nil && len(n.Tiers) == 1 && seed != rowSeed {
		sorter.Sort(seed, vertex, n.Tiers[0].Arcs[0])
	}
	return n, err
}

func damagedEdges(vertex rrw.ID) error {
	return fmt.Errorf("%w: the edges of vertex %d cannot be read", ErrDamaged, int64(vertex))
}

// An EdgeSheet is the whole neighbourhoods of some vertices, to be read and replaced.
type EdgeSheet struct {
	*sheet
	// Copy, if set, gets every neighbourhood that is put.
	Copy *EdgeCopy

	sorter rrw.RingSorter
	edges  []rrw.Neighbour
	packed []byte
	rows   []row
}

// LoadEdges reads the neighbourhoods of a scope from a table of edges.
func (t *Tx) LoadEdges(ctx context.Context, table Table, scope Scope) (*EdgeSheet, error) {
	s := &EdgeSheet{sheet: t.newSheet(table)}
	return s, s.load(ctx, scope)
}

// Get returns the stored neighbourhood of a vertex, in the order that it was built in.
func (s *EdgeSheet) Get(vertex rrw.ID) (*rrw.Neighbourhood, error) {
	var seed rrw.Seed
	if s.tx.Built != nil {
		seed = rrw.Seed(s.tx.Built.Seed)
	}
	rows := s.stored[vertex]
	n, err := unpackStoredTop(seed, vertex, findPart(rows, 0), &s.sorter)
	if err != nil {
		return nil, err
	}
	if len(n.Tiers) == 1 {
		n.Edges = n.Tiers[0].Arcs[0]
		return n, nil
	}
	total := 0
	for _, r := range rows {
		entries, size := arcEntries(r.data)
		total += len(entries) / max(size, 1)
	}
	edges := make([]rrw.Neighbour, 0, total)
	for t, tier := range n.Tiers[:len(n.Tiers)-1] {
		for i := range tier.Arcs {
			start := len(edges)
			if edges = unpackArc(edges, findPart(rows, arcPart(rrw.Arc{Tier: t, Index: i}, len(n.Tiers)))); edges == nil {
				return nil, damagedEdges(vertex)
			}
			tier.Arcs[i] = edges[start:]
		}
		if t == 0 {
			n.Edges = edges
		}
	}
	return n, nil
}

// Put replaces the neighbourhood of a vertex.
func (s *EdgeSheet) Put(n *rrw.Neighbourhood) {
	s.packed, s.rows = s.packed[:0], s.rows[:0]
	for t, tier := range n.Tiers {
		var described []rrw.Tier
		if t == len(n.Tiers)-1 {
			described = n.Tiers
		}
		for i, arc := range tier.Arcs {
			start := len(s.packed)
			s.packed = packArc(s.packed, arc, described)
			s.rows = append(s.rows, row{n.Vertex, arcPart(rrw.Arc{Tier: t, Index: i}, len(n.Tiers)), s.packed[start:]})
		}
	}
	if len(n.Edges) == 0 {
		s.rows = s.rows[:0]
	}
	slices.SortFunc(s.rows, byPart)
	if s.Copy != nil {
		s.Copy.add(n.Vertex, s.rows)
	}
	if len(s.rows) == 1 && rrw.Seed(s.tx.Settings.Seed) != rowSeed {
		s.edges = append(s.edges[:0], n.Edges...)
		s.rows[0].data = packArc(s.packed[:0], s.sorter.Sort(rowSeed, n.Vertex, s.edges).Edges, nil)
	}
	s.replace(n.Vertex, s.rows)
}
