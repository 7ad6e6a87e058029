package store

import "github.com/jackc/pgx/v5"

// A Feed is the kind of data that a graph is made from. It is "" until there has been some.
type Feed string

// The feeds.
const (
	ByEdges   Feed = "edges"
	ByBaskets Feed = "baskets"
)

// Refuses lists the kinds of change that do not go with the feed.
func (f Feed) Refuses() []Op {
	switch f {
	case ByEdges:
		return []Op{AddBasket, RemoveBasket}
	case ByBaskets:
		return []Op{SetEdge, IncrementEdge, RemoveEdge}
	}
	return nil
}

// Accept reports an error unless a graph with this feed takes data of a kind. Messages are of none.
func (f Feed) Accept(kind Feed) error {
	return require(f == "" || kind == "" || f == kind, "the graph is fed by %s, so it refuses %s; replace it, or use another schema", f, kind)
}

func opNames(ops []Op) []string {
	names := make([]string, len(ops))
	for i, op := range ops {
		names[i] = string(op)
	}
	return names
}

// SetFeed fixes what feeds the graph. From the commit on, the queue refuses the other kind.
func (t *Tx) SetFeed(feed Feed) error {
	if feed == t.FedBy {
		return nil
	}
	t.FedBy = feed
	var batch pgx.Batch
	batch.Queue(t.store.queries["set_feed"], string(feed), opNames(feed.Refuses()))
	return t.writeBatch(0, &batch)
}
