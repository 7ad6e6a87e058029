package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rrwd/rrwd"
)

// recommendPath is the one path where POST only reads: a history or a list of stock is too long for a URL.
const recommendPath = "/recommend"

type recommendQuery struct {
	Vertices  []string  `query:"vertex,explode" maxItems:"1000" doc:"repeat it for a whole cart"`
	Weights   []float64 `query:"weight,explode" doc:"one for each vertex"`
	Among     []string  `query:"among,explode" doc:"repeat it for each key that may be returned"`
	Excluding []string  `query:"excluding,explode" doc:"repeat it for each key that may not"`
	Window
}

// Resolve takes an empty among to allow nothing. Left out, it would show what a shop has sold out of.
func (q *recommendQuery) Resolve(ctx huma.Context) []error {
	if address := ctx.URL(); q.Among == nil && address.Query().Has("among") {
		q.Among = []string{}
	}
	return nil
}

// A ShelfRequest is what a shelf is for, and what it may hold.
type ShelfRequest struct {
	Vertices  []string  `json:"vertices" nullable:"false"`
	Weights   []float64 `json:"weights,omitempty" nullable:"false" doc:"one for each vertex"`
	Among     []string  `json:"among,omitempty" nullable:"false" doc:"the only keys that may be returned"`
	Excluding []string  `json:"excluding,omitempty" nullable:"false" doc:"keys that may not"`
	Limit     int       `json:"limit,omitempty" default:"10" minimum:"1" maximum:"1000"`
}

func (a api) addRecommend() {
	const summary = "A full shelf for some vertices, best first, with the reason for each place"
	type shelf = rrwd.Page[rrwd.Recommendation]
	get(a, recommendPath, summary, func(ctx context.Context, in *recommendQuery) (shelf, error) {
		options := rrwd.RecommendOptions{Weights: in.Weights, Among: in.Among, Excluding: in.Excluding}
		places, err := a.client.Recommend(ctx, in.Vertices, in.end(), options)
		return singlePage(skipped(in.Window, places), err)
	})
	register(a, huma.Operation{
		Method: http.MethodPost, Path: recommendPath, Summary: summary, Tags: []string{"read"}, MaxBodyBytes: MaxBodyBytes,
	}, limitConcurrency(a.client.Connections(), withLabels(a.client, func(ctx context.Context, in *struct{ Body ShelfRequest }) (shelf, error) {
		options := rrwd.RecommendOptions{Weights: in.Body.Weights, Among: in.Body.Among, Excluding: in.Body.Excluding}
		return singlePage(a.client.Recommend(ctx, in.Body.Vertices, in.Body.Limit, options))
	})))
}
