package graph

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// Repeats is how the weights of an edge that an import names several times are combined.
type Repeats uint8

// The ways to combine repeats.
const (
	SumRepeats Repeats = iota
	LastRepeat
	MaxRepeat
)

var repeatsNames = []string{"sum", "last", "max"}

// ParseRepeats returns the way with a name, if there is one.
func ParseRepeats(name string) (_ Repeats, known bool) {
	i := slices.Index(repeatsNames, name)
	return Repeats(max(i, 0)), i >= 0
}

func (r Repeats) combine(total, weight float64) float64 {
	switch r {
	case LastRepeat:
		return weight
	case MaxRepeat:
		return max(total, weight)
	}
	return rrw.Increment(total, weight)
}

// NewBody returns the body by which an update knows the queued rows of one import: the rule for
// repeats, a space, and a name that no other import has.
func (r Repeats) NewBody() string { return repeatsNames[r] + " " + rand.Text()[:12] }

// QueueEdges queues the rows of an import as they are. The update combines their repeats, under the
// setting directed as it is by then.
func QueueEdges(ctx context.Context, tx *store.Tx, file *Import, directed bool) (c ImportCounts, err error) {
	op, body := graphstore.SetEdge, file.Repeats.NewBody()
	if file.Add {
		op = graphstore.IncrementEdge
	}
	err = store.QueueOf(tx).AddAll(ctx, seq.Map(file.Edges, func(e Edge) store.Change {
		c.Rows++
		return store.Change{Op: op, Source: e.Source, Target: e.Target, Weight: e.Weight, Body: body}
	}))
	if err != nil {
		return c, err
	}
	c.Edges, c.Repeats, c.SelfLoops, c.Weightless, err = graphstore.CountQueuedImport(ctx, tx, body, file.Repeats == LastRepeat, directed)
	return c, err
}

// queuedImports holds the first change of each import in the queue, by its body.
type queuedImports map[string]edgeChange

// join gives a row of a queued import the sequence of that import's first row, so that its repeats
// are combined even if another writer's changes lie between them. Other changes stay as they are.
func (imports queuedImports) join(change edgeChange, body string) edgeChange {
	if body == "" {
		return change
	}
	first, seen := imports[body]
	if !seen {
		name, _, _ := strings.Cut(body, " ")
		first = change
		first.repeats, _ = ParseRepeats(name)
		imports[body] = first
	}
	change.sequence, change.repeats = first.sequence, first.repeats
	return change
}
