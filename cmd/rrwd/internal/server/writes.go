package server

import (
	"context"
	"iter"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rrwd/rrwd"
)

// A Pair names an edge.
type Pair struct {
	Source string `json:"source"`
	Target string `json:"target"`
}

// An Increment adds to the weight of an edge.
type Increment struct {
	Pair
	Amount float64 `json:"amount" doc:"may be negative; the weight stops at 0"`
}

// NoFields is the only body that an update takes, so that rows sent to it are refused, not dropped.
type NoFields struct{}

func (p Pair) edge() rrwd.Edge { return rrwd.Edge{Source: p.Source, Target: p.Target} }

func (i Increment) edge() rrwd.Edge {
	return rrwd.Edge{Source: i.Source, Target: i.Target, Weight: i.Amount}
}

func (a api) addWrites() {
	c := a.client
	post(a, "/vertices", "Add vertices", c.AddVertices)
	post(a, "/vertices/remove", "Remove vertices and their edges, and strike them from baskets", c.RemoveVertices)
	post(a, "/edges", "Set the weights of edges", c.UpdateEdges)
	post(a, "/edges/increment", "Add to the weights of edges", convertRows(Increment.edge, c.IncrementEdges))
	post(a, "/edges/remove", "Remove edges", convertRows(Pair.edge, c.RemoveEdges))
	post(a, "/baskets", "Add baskets, or join items to known ones", c.AddBaskets)
	post(a, "/baskets/remove", "Remove baskets by id", c.RemoveBaskets)
	post(a, "/messages", "Add messages, for crowd discovery", c.AddMessages)
	post(a, "/messages/remove", "Take back messages", c.RemoveMessages)
	post(a, "/authors/remove", "Erase all that came of some authors' messages", c.RemoveAuthors)
	post(a, "/authors/mute", "Keep authors out of all crowds", c.MuteAuthors)
	post(a, "/authors/unmute", "Let muted authors back in", c.UnmuteAuthors)

	register(a, huma.Operation{
		Method: http.MethodPost, Path: "/update", Tags: []string{"write"},
		Summary:     "Apply the queue now, so that the next read of the graph sees all earlier writes",
		Description: "Messages may wait a moment for the next preview of crowds; /v1/crowds/snapshot counts them as waiting.",
	}, func(ctx context.Context, _ *struct{ Body *NoFields }) (rrwd.Report, error) {
		return a.Update(ctx)
	})
}

// convertRows adapts a bulk write of the client to rows of another type.
func convertRows[Row, T any](convert func(Row) T, enqueue func(context.Context, iter.Seq[T]) error) func(context.Context, iter.Seq[Row]) error {
	return func(ctx context.Context, rows iter.Seq[Row]) error {
		return enqueue(ctx, func(yield func(T) bool) {
			rows(func(row Row) bool { return yield(convert(row)) })
		})
	}
}
