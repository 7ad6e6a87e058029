package graphstore

import (
	"cmp"
	"context"
	"slices"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A VisitEdit adds a visit to a vertex, or removes it.
type VisitEdit struct {
	Start  rrw.ID
	Origin rrw.Origin
	Number uint16
	Remove bool
}

func (e *VisitEdit) visit() rrw.Visit {
	return rrw.Visit{Walk: rrw.Walk{Start: e.Start, Number: e.Number}, Origin: e.Origin}
}

// visitPlace spreads the walks of one start over a list, so that its first entries are a fair
// sample of the walks.
func visitPlace(start rrw.ID, number uint16) uint64 {
	return start + uint64(number)*0x9e3779b97f4a7c15
}

var visitFormat = listFormat[rrw.Visit, VisitEdit]{
	table:     Visits,
	place:     func(v *rrw.Visit) uint64 { return visitPlace(v.Start, v.Number) },
	editPlace: func(e *VisitEdit) uint64 { return visitPlace(e.Start, e.Number) },
	pack:      codec.PackVisits,
	unpack:    codec.UnpackVisits,
	apply:     applyVisitEdits,
}

// WriteVisits applies edits, keyed and sorted by the visited vertex. If the scope is a whole range,
// they replace all its visits.
func (t *Tables) WriteVisits(ctx context.Context, scope Scope, edits []radix.Record[VisitEdit]) error {
	return visitFormat.write(ctx, t, scope, edits)
}

// EachVisit calls use with the visits to each of the vertices.
func (t *Tables) EachVisit(ctx context.Context, vertices []rrw.ID, use func(vertex rrw.ID, visits []rrw.Visit)) error {
	return visitFormat.each(ctx, t, Only(vertices), store.Unwritten, use)
}

func applyVisitEdits(edited, visits []rrw.Visit, edits []radix.Record[VisitEdit]) []rrw.Visit {
	edited = slices.Grow(edited, len(visits)+len(edits))
	for place, group := range radix.Groups(edits) {
		// From here, edited holds the visits at this place: one walk can come by several times.
		here := len(edited)
		for ; len(visits) > 0; visits = visits[1:] {
			at := visitPlace(visits[0].Start, visits[0].Number)
			if at > place {
				break
			}
			edited = append(edited, visits[0])
			if at < place {
				here++
			}
		}
		for i := range group {
			if edit := &group[i].Value; !edit.Remove {
				edited = append(edited, edit.visit())
			} else if j := slices.Index(edited[here:], edit.visit()); j >= 0 {
				edited = slices.Delete(edited, here+j, here+j+1)
			}
		}
		if len(edited)-here > 1 {
			slices.SortFunc(edited[here:], func(a, b rrw.Visit) int {
				return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Origin, b.Origin))
			})
		}
	}
	return append(edited, visits...)
}
