package crowd

import (
	"sync"

	"github.com/rrwd/rrwd/internal/unionfind"
)

// allPairs is the method [Exact]: crowds are the components of the graph of all pairs that are
// similar enough. Its time grows with the square of the active authors.
type allPairs struct{ stream *Stream }

func (allPairs) add(*author)     {}
func (allPairs) restore(*author) {}
func (allPairs) remove(*author)  {}

func (p allPairs) join(active []*author, groups unionfind.Sets) {
	const authorsPerThread = 100 // fewer are done before a thread has started
	config := p.stream.config
	epsilon := config.minSimilarity()
	found := make([]unionfind.Sets, max(min(config.Threads, len(active)/authorsPerThread), 1))
	var threads sync.WaitGroup
	for thread := range found {
		threads.Go(func() {
			var termValues []float32
			if thread == 0 {
				termValues = p.stream.termValues()
			} else {
				termValues = make([]float32, len(p.stream.vocabulary.terms))
			}
			found[thread] = unionfind.New(len(active))
			for i := thread; i < len(active); i += len(found) {
				undo := scatter(active[i].vector, termValues)
				for _, other := range active[:i] {
					if dot(other.vector, termValues) >= epsilon {
						found[thread].Join(int32(i), other.place)
					}
				}
				undo()
			}
		})
	}
	threads.Wait()
	for _, part := range found {
		for i, parent := range part {
			groups.Join(int32(i), parent)
		}
	}
}
