package rrwd

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"time"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A Queue takes changes, which take effect at the next update. It refuses a bad change before the
// server sees it, which spares the caller's transaction. A method that takes many changes queues
// all of them, or after an error none.
type Queue struct {
	queue store.Queue
}

// AddVertex queues a new vertex. Adding an edge adds its ends too.
func (q *Queue) AddVertex(ctx context.Context, key string) error { return addVertex.one(ctx, q, key) }

// AddVertices queues many new vertices.
func (q *Queue) AddVertices(ctx context.Context, keys iter.Seq[string]) error {
	return addVertex.many(ctx, q, keys)
}

// RemoveVertex queues the removal of a vertex, its edges and its label, and takes it out of its baskets.
func (q *Queue) RemoveVertex(ctx context.Context, key string) error {
	return removeVertex.one(ctx, q, key)
}

// RemoveVertices queues the removal of many vertices.
func (q *Queue) RemoveVertices(ctx context.Context, keys iter.Seq[string]) error {
	return removeVertex.many(ctx, q, keys)
}

// AddEdge is [Queue.UpdateEdge].
func (q *Queue) AddEdge(ctx context.Context, source, target string, weight float64) error {
	return q.UpdateEdge(ctx, source, target, weight)
}

// UpdateEdge queues setting the weight of an edge, which need not exist yet.
func (q *Queue) UpdateEdge(ctx context.Context, source, target string, weight float64) error {
	return setEdge.one(ctx, q, Edge{source, target, weight})
}

// UpdateEdges queues setting the weights of many edges.
func (q *Queue) UpdateEdges(ctx context.Context, edges iter.Seq[Edge]) error {
	return setEdge.many(ctx, q, edges)
}

// IncrementEdge queues adding an amount to the weight of an edge. The amount may be negative, and
// the weight stops at 0.
func (q *Queue) IncrementEdge(ctx context.Context, source, target string, amount float64) error {
	return incrementEdge.one(ctx, q, Edge{source, target, amount})
}

// IncrementEdges queues adding each edge's Weight, as an amount.
func (q *Queue) IncrementEdges(ctx context.Context, edges iter.Seq[Edge]) error {
	return incrementEdge.many(ctx, q, edges)
}

// RemoveEdge queues the removal of an edge. Its ends stay.
func (q *Queue) RemoveEdge(ctx context.Context, source, target string) error {
	return removeEdge.one(ctx, q, Edge{Source: source, Target: target})
}

// RemoveEdges queues the removal of many edges, whatever their weights.
func (q *Queue) RemoveEdges(ctx context.Context, edges iter.Seq[Edge]) error {
	return removeEdge.many(ctx, q, edges)
}

// AddBasket queues a basket. Its items become vertices, and each pair of them gains its weight.
// Items join a known basket, which keeps its first weight and earliest time, so a resend changes
// nothing. A graph that is fed by edges refuses it.
func (q *Queue) AddBasket(ctx context.Context, basket Basket) error {
	return addBasket.one(ctx, q, basket)
}

// AddBaskets queues many baskets.
func (q *Queue) AddBaskets(ctx context.Context, baskets iter.Seq[Basket]) error {
	return addBasket.many(ctx, q, baskets)
}

// RemoveBasket queues the removal of a basket, which takes back exactly what it gave: weights, and
// vertices that are in no other basket and were not added by name.
func (q *Queue) RemoveBasket(ctx context.Context, id string) error {
	return removeBasket.one(ctx, q, id)
}

// RemoveBaskets queues the removal of many baskets.
func (q *Queue) RemoveBaskets(ctx context.Context, ids iter.Seq[string]) error {
	return removeBasket.many(ctx, q, ids)
}

// AddMessage queues a message for crowd discovery.
func (q *Queue) AddMessage(ctx context.Context, message Message) error {
	return addMessage.one(ctx, q, message)
}

// AddMessages queues many messages.
func (q *Queue) AddMessages(ctx context.Context, messages iter.Seq[Message]) error {
	return addMessage.many(ctx, q, messages)
}

// RemoveMessage queues taking back a message: its terms, its text, its id and its hashtags.
func (q *Queue) RemoveMessage(ctx context.Context, author, id string) error {
	return removeMessage.one(ctx, q, MessageKey{author, id})
}

// RemoveMessages queues taking back many messages.
func (q *Queue) RemoveMessages(ctx context.Context, keys iter.Seq[MessageKey]) error {
	return removeMessage.many(ctx, q, keys)
}

// MuteAuthors queues keeping authors out of all crowds, and their later hashtags out of the graph.
func (q *Queue) MuteAuthors(ctx context.Context, authors iter.Seq[string]) error {
	return muteAuthor.many(ctx, q, authors)
}

// UnmuteAuthors queues letting muted authors back in.
func (q *Queue) UnmuteAuthors(ctx context.Context, authors iter.Seq[string]) error {
	return unmuteAuthor.many(ctx, q, authors)
}

// RemoveAuthor queues erasing all that came of an author's messages, in the past too.
func (q *Queue) RemoveAuthor(ctx context.Context, author string) error {
	return removeAuthor.one(ctx, q, author)
}

// RemoveAuthors queues erasing many authors.
func (q *Queue) RemoveAuthors(ctx context.Context, authors iter.Seq[string]) error {
	return removeAuthor.many(ctx, q, authors)
}

// A changeKind says how a value is checked, and how it becomes a row of the queue.
type changeKind[T any] struct {
	validate func(T) error
	row      func(T) store.Change
}

func (k changeKind[T]) one(ctx context.Context, q *Queue, value T) error {
	if err := k.validate(value); err != nil {
		return err
	}
	return q.queue.Add(ctx, k.row(value))
}

func (k changeKind[T]) many(ctx context.Context, q *Queue, values iter.Seq[T]) error {
	return q.queue.AddAll(ctx, validated(seq.Infallible(values), k.validate, k.row))
}

var (
	addVertex     = changeOfKey(graphstore.AddVertex, "vertex")
	removeVertex  = changeOfKey(graphstore.RemoveVertex, "vertex")
	removeBasket  = changeOfKey(graphstore.RemoveBasket, "basket")
	removeAuthor  = changeOfKey(crowdstore.RemoveAuthor, "author")
	muteAuthor    = changeOfKey(crowdstore.MuteAuthor, "author")
	unmuteAuthor  = changeOfKey(crowdstore.UnmuteAuthor, "author")
	setEdge       = changeOfEdge(graphstore.SetEdge, Edge.Validate)
	incrementEdge = changeOfEdge(graphstore.IncrementEdge, validateIncrement)

	removeEdge = changeKind[Edge]{
		func(e Edge) error { return Edge{e.Source, e.Target, 0}.Validate() },
		func(e Edge) store.Change {
			return store.Change{Op: graphstore.RemoveEdge, Source: e.Source, Target: e.Target}
		},
	}
	addBasket = changeKind[Basket]{Basket.Validate, func(b Basket) store.Change {
		if b.Items == nil {
			b.Items = []string{} // nil would be NULL
		}
		return store.Change{Op: graphstore.AddBasket, Source: b.ID, Items: b.Items, Weight: float64(cmp.Or(b.Weight, 1)), At: b.At, Live: true}
	}}
	removeMessage = changeKind[MessageKey]{
		func(k MessageKey) error {
			return fault.First(validateKey("author", k.Author), validateKey("message id", k.ID))
		},
		func(k MessageKey) store.Change {
			return store.Change{Op: crowdstore.RemoveMessage, Source: k.Author, Target: k.ID}
		},
	}
	addMessage = changeKind[Message]{Message.Validate, func(m Message) store.Change {
		change := m.cleaned().Change()
		change.Live = true
		return change
	}}
)

func changeOfKey(op store.Op, role string) changeKind[string] {
	return changeKind[string]{
		func(key string) error { return validateKey(role, key) },
		func(key string) store.Change { return store.Change{Op: op, Source: key} },
	}
}

func changeOfEdge(op store.Op, validate func(Edge) error) changeKind[Edge] {
	return changeKind[Edge]{validate, func(e Edge) store.Change {
		return store.Change{Op: op, Source: e.Source, Target: e.Target, Weight: e.Weight}
	}}
}

// cleaned returns the message as PostgreSQL can store it.
func (m Message) cleaned() crowdstore.Message {
	m.Text = strings.ReplaceAll(strings.ToValidUTF8(m.Text[:min(len(m.Text), crowd.MaxTextBytes)], " "), "\x00", " ")
	m.At = m.At.Truncate(time.Microsecond)
	return crowdstore.Message(m)
}
