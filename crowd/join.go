package crowd

import (
	"context"
	"math"

	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/internal/unionfind"
)

const (
	// resolutionScale makes communities a little smaller than modularity would, since fragments can be
	// joined afterwards and lumps cannot be parted.
	resolutionScale = 1.35
	leidenRounds    = 2
)

// group puts the voices that belong together into the same set. It joins the communities of the links,
// then those communities that are about the same thing, and last it lets go of the members who are not.
func (p *population) group(ctx context.Context) (unionfind.Sets, error) {
	groups, findLinks := unionfind.New(len(p.voices)), p.nearest
	switch p.config.Method {
	case Exact:
		return groups, p.joinAllPairs(ctx, groups)
	case CDA:
		findLinks = p.proposedByTrees
	}
	found, err := findLinks(ctx)
	if err != nil {
		return nil, err
	}
	found.scaleLocally()
	if err := p.joinCommunities(ctx, groups, found); err != nil {
		return nil, err
	}
	p.joinFragments(groups, found)
	crowds := unionfind.New(len(p.voices))
	for _, voices := range members(groups) {
		voices = p.withoutStrays(voices)
		for _, voice := range voices {
			crowds.Join(voices[0], voice)
		}
	}
	return crowds, nil
}

// withoutStrays removes, in place, the voices that are far less like the others than is usual in
// their group. Leiden finds a community for anyone who has a link, however faint.
func (p *population) withoutStrays(voices []int32) []int32 {
	const (
		minShareOfUsual = 0.3
		// A mean cosine of ampleFit is always enough, or many near copies would drive out everyone else.
		ampleFit = 0.04
	)
	if len(voices) <= 2 {
		return voices
	}
	defer p.tally.clear()
	for _, voice := range voices {
		p.tally.addAll(p.voices[voice].vector)
	}
	fits, sum := make([]float32, len(voices)), float32(0)
	for i, voice := range voices {
		vector := p.voices[voice].vector
		own := length(vector)
		fits[i] = (p.tally.dot(vector) - float32(own*own)) / float32(len(voices)-1)
		sum += fits[i]
	}
	kept, least := voices[:0], min(minShareOfUsual*sum/float32(len(voices)), ampleFit)
	for i, voice := range voices {
		if fits[i] >= least {
			kept = append(kept, voice)
		}
	}
	return kept
}

// joinCommunities joins the voices that Leiden puts into one community of the links.
func (p *population) joinCommunities(ctx context.Context, groups unionfind.Sets, found links) error {
	resident := int64(math.MaxInt64)
	if p.config.Memory > 0 {
		resident = p.config.Memory / 16
	}
	space := spill.NewSpace(resident, 0)
	defer space.Close()
	graph := undirected(space, found)
	defer graph.Close()
	partition, err := leiden.Partition(ctx, graph, leiden.Singletons(graph.Len()), leiden.Options{Scale: resolutionScale, Rounds: leidenRounds})
	for _, members := range leiden.Groups(partition.Community, partition.Count) {
		for _, member := range members[1:] {
			groups.Join(members[0], member)
		}
	}
	return err
}

// undirected returns the graph that has each link at both of its ends. It turns the links round
// for a share of the voices at a time, so as not to hold all of them twice.
func undirected(space *spill.Space, found links) *leiden.Graph {
	const share = 1 << 16
	voices := int32(len(found.counts))
	incoming := make([]int32, voices)
	for voice := range voices {
		for _, l := range found.of(voice) {
			incoming[l.To]++
		}
	}
	graph := leiden.NewGraph(space, int(voices))
	for first := int32(0); first < voices; first += share {
		rows, size := make([][]link, min(share, voices-first)), 0
		for i := range rows {
			size += int(incoming[int(first)+i]) + int(found.counts[int(first)+i])
		}
		free := make([]link, size)
		for i := range rows {
			own := found.of(first + int32(i))
			rows[i], free = append(free[:0], own...), free[len(own)+int(incoming[int(first)+i]):]
		}
		for voice := range voices {
			for _, l := range found.of(voice) {
				if i := l.To - first; i >= 0 && int(i) < len(rows) {
					rows[i] = append(rows[i], link{To: voice, Weight: l.Weight})
				}
			}
		}
		for i, edges := range rows {
			graph.Set(first+int32(i), edges)
		}
	}
	return graph
}
