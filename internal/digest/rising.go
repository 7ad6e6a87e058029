package digest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rrwd/rrwd/rrw"
)

// A surge is a vertex that is rising, or may be new.
type surge struct {
	vertex   rrw.ID
	expected float64
	excess   float64 // of its gains over those expected, in standard deviations
	rising   bool
}

// surges compares each vertex's share of all gains with its earlier share. It uses shares because counts
// rise for all vertices together at busy times of the day.
func (d *digester) surges(earlier map[rrw.ID]int64) []surge {
	const minExcess, minFactor = 3, 2
	scale := 0.0
	if len(earlier) > 0 {
		scale = total(d.gains) / total(earlier)
	}
	var surges []surge
	for vertex, gains := range d.gains {
		s := surge{vertex: vertex, expected: scale * float64(earlier[vertex])}
		// Both counts are taken to be Poisson. The variance has a floor, since a vertex that had no gains might
		// well have had one.
		s.excess = (float64(gains) - s.expected) / math.Sqrt(max(s.expected, scale, 1)*(1+scale))
		s.rising = scale > 0 && s.excess >= minExcess && float64(gains) >= minFactor*s.expected
		if (s.rising || s.expected == 0) && (d.only == nil || vertex == *d.only) {
			surges = append(surges, s)
		}
	}
	slices.SortFunc(surges, func(a, b surge) int { return cmp.Or(cmp.Compare(b.excess, a.excess), cmp.Compare(a.vertex, b.vertex)) })
	return surges
}

func total(gains map[rrw.ID]int64) float64 {
	var sum int64
	for _, n := range gains {
		sum += n
	}
	return float64(sum)
}

// rankRising compares the span with as long a time before it, or a day if that is longer.
func (d *digester) rankRising(ctx context.Context) error {
	span := d.digest.Span
	before, err := d.feed.SpanBack(ctx, span.After, span.From, 0, span.From.Add(-max(span.To.Sub(span.From), day)))
	if err != nil {
		return err
	}
	earlier, err := d.feed.Activity(ctx, before)
	if err != nil {
		return err
	}
	const surgesPerLookup = 1000
	for surges := range slices.Chunk(d.surges(earlier), surgesPerLookup) {
		vertices := make([]rrw.ID, len(surges))
		for i, s := range surges {
			vertices[i] = s.vertex
		}
		keys, err := d.feed.LoggedKeys(ctx, vertices)
		if err != nil {
			return err
		}
		for _, s := range surges {
			key := keys[s.vertex]
			isNew := s.expected == 0 && span.After < key.AddedIn && key.AddedIn <= span.Last
			if !isNew && !s.rising {
				continue
			}
			if d.digest.Risers++; d.digest.Risers > int64(d.options.Skip) && len(d.digest.Rising) < d.options.Limit {
				d.digest.Rising = append(d.digest.Rising, RisingVertex{key.Key, isNew, d.gains[s.vertex], s.expected})
			}
		}
	}
	return nil
}
