package digest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A pairHistory is the changes of one pair, folded into one.
type pairHistory struct {
	graphstore.LoggedChange
	flicker bool
	score   float64
}

// height is the level plus one for a member, and 0 for a vertex that is not one.
func height(t codec.MemberState) int {
	if t.Support > 0 {
		return t.Level + 1
	}
	return 0
}

// score decides whether a pair is a flicker, and gives it the score
//
//	how far its level moved × its support × √(1 + the gains of its less active end)
//
// where the support is that after its last change or, if it has left, before its first.
// Support alone would not do: two tags that met once, and met nothing else, share all their walks.
func (d *digester) score(p *pairHistory) {
	moved := math.Abs(float64(height(p.New) - height(p.Old)))
	support := cmp.Or(p.New.Support, p.Old.Support)
	p.flicker = moved == 0 || 2*support < d.state.Settings.Walks
	p.score = moved * float64(support) * math.Sqrt(float64(1+min(d.gains[p.Vertex], d.gains[p.Member])))
}

func byImportance(a, b pairHistory) int {
	switch {
	case a.flicker && !b.flicker:
		return 1
	case b.flicker && !a.flicker:
		return -1
	}
	return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.Vertex, b.Vertex), cmp.Compare(a.Member, b.Member))
}

// eachPair calls use with the history of each pair that changed. It holds those of one vertex at a time.
func (d *digester) eachPair(ctx context.Context, use func(pairHistory)) error {
	var pairs []pairHistory
	places := make(map[rrw.ID]int)
	flush := func() {
		for _, p := range pairs {
			delete(places, p.Member)
			use(p)
		}
		pairs = pairs[:0]
	}
	err := d.feed.EachChange(ctx, d.digest.Span, d.only, func(c graphstore.LoggedChange) {
		if d.only == nil && c.Member < c.Vertex { // the other end has the same change
			return
		}
		if len(pairs) > 0 && pairs[0].Vertex != c.Vertex {
			flush()
		}
		place, known := places[c.Member]
		if !known {
			place, places[c.Member] = len(pairs), len(pairs)
			pairs = append(pairs, pairHistory{LoggedChange: c})
		}
		pairs[place].UpdateID, pairs[place].New = c.UpdateID, c.New
	})
	flush()
	return err
}

func (d *digester) rankChanges(ctx context.Context) error {
	var best []pairHistory
	kept := d.options.Skip + min(d.options.Limit, math.MaxInt-d.options.Skip)
	trim := func() {
		slices.SortFunc(best, byImportance)
		best = best[:min(len(best), kept)]
	}
	err := d.eachPair(ctx, func(p pairHistory) {
		d.score(&p)
		if p.flicker {
			d.digest.Flickers++
		} else {
			d.digest.Lasting++
		}
		if p.flicker == d.options.OnlyFlickers || p.flicker && d.options.Flickers {
			best = append(best, p)
			if len(best)/2 > kept {
				trim()
			}
		}
	})
	if err != nil {
		return err
	}
	trim()
	const pairsPerLookup = 10_000
	for pairs := range slices.Chunk(best[min(len(best), d.options.Skip):], pairsPerLookup) {
		if err := d.listChanges(ctx, pairs); err != nil {
			return err
		}
	}
	return nil
}

// listChanges adds pairs to the digest, with keys and times in place of ids.
func (d *digester) listChanges(ctx context.Context, pairs []pairHistory) error {
	var vertices []rrw.ID
	var updates []int64
	for _, p := range pairs {
		vertices, updates = append(vertices, p.Vertex, p.Member), append(updates, p.UpdateID)
	}
	keys, err := d.feed.LoggedKeys(ctx, vertices)
	if err != nil {
		return err
	}
	together, err := d.feed.WeightsBetween(ctx, vertices)
	if err != nil {
		return err
	}
	times, err := d.feed.UpdateTimes(ctx, updates)
	if err != nil {
		return err
	}
	for i, p := range pairs {
		if d.only == nil && d.gains[p.Member] > d.gains[p.Vertex] {
			p.Vertex, p.Member = p.Member, p.Vertex
		}
		d.digest.Changes = append(d.digest.Changes, NetChange{
			UpdateID: p.UpdateID, At: times[p.UpdateID], Vertex: keys[p.Vertex].Key, Member: keys[p.Member].Key, Old: p.Old, New: p.New,
			Flicker: p.flicker, Score: p.score, Together: together[i],
		})
	}
	return nil
}
