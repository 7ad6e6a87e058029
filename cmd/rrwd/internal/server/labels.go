package server

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/labelled"
)

// A labelledAnswer is the answer to a read, with the labels of the keys in it and in its question.
type labelledAnswer[T any] struct{ labelled.Object[T] }

// Schema describes the answer as its own type with one more member.
func (labelledAnswer[T]) Schema(registry huma.Registry) *huma.Schema {
	schema := registry.Schema(reflect.TypeFor[T](), true, "")
	registry.SchemaFromRef(schema.Ref).Properties["labels"] = &huma.Schema{
		Type: huma.TypeObject, AdditionalProperties: &huma.Schema{Type: huma.TypeString},
		Description: "the label of each key in the question or the answer; absent if none has one",
	}
	return schema
}

func withLabels[In, Out any](c *rrwd.Client, read func(context.Context, *In) (Out, error)) func(context.Context, *In) (labelledAnswer[Out], error) {
	return func(ctx context.Context, in *In) (answer labelledAnswer[Out], err error) {
		if answer.Value, err = read(ctx, in); err == nil {
			answer.Labels, err = labelled.Lookup(ctx, c, labelled.Keys(in, answer.Value))
		}
		return answer, err
	}
}

// OnlyLabels is an answer that has nothing but what every read adds.
type OnlyLabels struct{}

// LabelsSet says that labels are committed.
type LabelsSet struct {
	Set int `json:"set" doc:"the number of rows"`
}

// Matches are the first keys that a search finds.
type Matches struct {
	Items []string `json:"items"`
	Total *int     `json:"total,omitempty" doc:"the number of keys that match words"`
}

type searchQuery struct {
	Words string `query:"words" doc:"the starts of words in a key or its label, in any order and case"`
	Text  string `query:"text" doc:"instead of words, any part of a key; this reads every key"`
	Window
}

func (a api) addLabels() {
	c := a.client
	get(a, "/labels", "The labels of some keys", func(context.Context, *verticesQuery) (OnlyLabels, error) { return OnlyLabels{}, nil })
	get(a, "/search", "The keys that match some words, or hold a text", a.search)

	type rows struct {
		Body []rrwd.Label `nullable:"false"`
	}
	register(a, huma.Operation{
		Method: http.MethodPost, Path: "/labels", Summary: "Name keys", Tags: []string{"write"}, MaxBodyBytes: MaxBodyBytes,
		Description: "Sets all of the labels at once, or after an error none. An empty label removes the name.",
	}, limitConcurrency(c.Connections(), func(ctx context.Context, in *rows) (LabelsSet, error) {
		return LabelsSet{len(in.Body)}, c.SetLabels(ctx, slices.Values(in.Body))
	}))
}

func (a api) search(ctx context.Context, in *searchQuery) (Matches, error) {
	if (in.Words == "") == (in.Text == "") {
		return Matches{}, fmt.Errorf("%w: give either words or text", rrwd.ErrInvalid)
	}
	if in.Text != "" {
		page, err := singlePage(a.client.SearchVertices(ctx, in.Text, in.end()))
		return Matches{Items: skipped(in.Window, page.Items)}, err
	}
	found, total, err := a.client.Search(ctx, in.Words, in.end())
	found = skipped(in.Window, found)
	matches := Matches{make([]string, len(found)), &total}
	for i, match := range found {
		matches.Items[i] = match.Vertex
	}
	return matches, err
}
