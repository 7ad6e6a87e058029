package server

import (
	"context"
	"time"

	"github.com/rrwd/rrwd"
)

// GraphStatus is the status view, and what is needed to judge it.
type GraphStatus struct {
	Graph string    `json:"graph" doc:"the schema"`
	Now   time.Time `json:"now" doc:"by the server's clock"`
	rrwd.Status
}

// Top is the parameter of every read that ranks.
type Top struct {
	Limit int `query:"limit" default:"10" minimum:"1" maximum:"1000" doc:"the most items in the answer"`
}

// Ends are the parameters of every read of a pair.
type Ends struct {
	Vertex string `query:"vertex" required:"true"`
	Member string `query:"member" required:"true"`
}

type (
	clusterQuery struct {
		Vertex   string `query:"vertex" required:"true"`
		MinLevel int    `query:"min_level" default:"-1" minimum:"-1" maximum:"10" doc:"0 (loose) to 10 (tight); -1 is the setting min_level"`
		Paging
	}
	verticesQuery struct {
		Vertices []string `query:"vertex,explode" required:"true" maxItems:"1000" doc:"repeat it for each vertex"`
	}
	relatedQuery struct {
		Vertices []string `query:"vertex,explode" required:"true" maxItems:"1000" doc:"repeat it for a whole cart"`
		Top
	}
	explainQuery struct {
		Ends
		Window
	}
)

func (a api) addGraphReads() {
	c := a.client
	get(a, "/status", "The size of the graph and the queue, and the settings", func(ctx context.Context, _ *struct{}) (GraphStatus, error) {
		status, err := c.Status(ctx)
		return GraphStatus{c.Schema(), time.Now(), status}, err
	})
	getView(a, "/vertices", "The keys of the vertices", c.VertexPage)
	getView(a, "/edges", "The edges; an undirected one comes once from each end", c.EdgePage)
	getView(a, "/walks", "The walks", c.WalkPage)
	getView(a, "/clusters", "Every cluster, at the setting min_level", c.ClusterPage)

	get(a, "/cluster", "The cluster of a vertex, closest first", func(ctx context.Context, in *clusterQuery) (Slice[rrwd.Member], error) {
		members, err := c.SameCluster(ctx, in.Vertex, in.MinLevel)
		if err != nil {
			return Slice[rrwd.Member]{}, err
		}
		return pageAfter(in.Paging, members, func(m rrwd.Member) rank { return rank{-int64(m.Level), -int64(m.Support), m.Key} })
	})
	get(a, "/related", "The vertices most related to one or more, best first", func(ctx context.Context, in *relatedQuery) (rrwd.Page[rrwd.Suggestion], error) {
		if len(in.Vertices) == 1 {
			return singlePage(c.Related(ctx, in.Vertices[0], in.Limit))
		}
		return singlePage(c.RelatedToAll(ctx, in.Vertices, in.Limit))
	})
	get(a, "/explain", "How often two vertices occur together, and the walks that hold both", func(ctx context.Context, in *explainQuery) (rrwd.Explanation, error) {
		explanation, err := c.Explain(ctx, in.Vertex, in.Member, in.end())
		explanation.Walks = skipped(in.Window, explanation.Walks)
		return explanation, err
	})
	get(a, "/steps", "The steps between some vertices, in their own walks", func(ctx context.Context, in *verticesQuery) (rrwd.Page[rrwd.StepCount], error) {
		return singlePage(c.StepsAmong(ctx, in.Vertices))
	})
}
