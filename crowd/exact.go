package crowd

import (
	"context"

	"github.com/rrwd/rrwd/internal/unionfind"
)

// joinAllPairs is the method [Exact]: crowds are the components of the graph of all pairs that are
// similar enough. Its time grows with the square of the voices.
func (p *population) joinAllPairs(ctx context.Context, groups unionfind.Sets) error {
	epsilon, found := p.config.minSimilarity(), make(chan unionfind.Sets, max(p.threads, 1))
	err := p.eachVoice(ctx, func(own *tally) func(int32) {
		joined := unionfind.New(len(p.voices))
		found <- joined
		return func(voice int32) {
			own.addAll(p.voices[voice].vector)
			for other := range voice {
				if own.dot(p.voices[other].vector) >= epsilon {
					joined.Join(voice, other)
				}
			}
			own.clear()
		}
	})
	close(found)
	for joined := range found {
		for voice, parent := range joined {
			groups.Join(int32(voice), parent)
		}
	}
	return err
}
