package server

import (
	"context"
	"iter"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/rrwd/rrwd"
)

// An api is where operations are registered. Keys travel in the query or the body, never in the
// path, where proxies would tidy their slashes and dots.
type api struct {
	*Server
	huma huma.API
}

func (s *Server) addAPI(mux *http.ServeMux) {
	config := huma.DefaultConfig("rrwd", s.Version)
	config.Info.Description = "The clusters of a changing graph. Writes are queued, and take effect at the next update."
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil // its viewer needs the network
	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	config.RejectUnknownQueryParameters = true
	config.Transformers = []huma.Transformer{shortenProblems}
	format := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: unmarshal}
	config.Formats = map[string]huma.Format{"application/json": format, "json": format}
	if s.hasTokens() {
		config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
		config.Security = []map[string][]string{{"token": {}}}
	}
	a := api{s, humago.New(mux, config)}
	a.huma.UseMiddleware(a.refuseIgnoredQuery)
	a.addWrites()
	a.addGraphReads()
	a.addRecommend()
	a.addLabels()
	a.addChangeReads()
	a.addCommunityReads()
	a.addCrowdReads()
	a.addCrowdLists()
	a.addAlertReads()
}

// schemaName tells the two types that are called Member apart.
func schemaName(t reflect.Type, hint string) string {
	if t == reflect.TypeFor[rrwd.CrowdMember]() {
		return "CrowdMember"
	}
	return huma.DefaultSchemaNamer(t, hint)
}

type answer[T any] struct{ Body T }

func register[In, Out any](a api, operation huma.Operation, handle func(context.Context, *In) (Out, error)) {
	operation.OperationID = strings.ToLower(operation.Method) + strings.ReplaceAll(operation.Path, "/", "-")
	operation.Path = "/v1" + operation.Path
	huma.Register(a.huma, operation, func(ctx context.Context, in *In) (*answer[Out], error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, a.problem(ctx, err)
		}
		return &answer[Out]{out}, nil
	})
}

// get registers a read.
func get[In, Out any](a api, path, summary string, read func(context.Context, *In) (Out, error)) {
	register(a, huma.Operation{Method: http.MethodGet, Path: path, Summary: summary, Tags: []string{"read"}},
		limitConcurrency(a.client.Connections(), withLabels(a.client, read)))
}

// A Receipt says that a write is committed to the queue.
type Receipt struct {
	Queued int `json:"queued" doc:"the number of changes"`
}

// post registers a write, whose body is a list of rows.
func post[Row any](a api, path, summary string, enqueue func(context.Context, iter.Seq[Row]) error) {
	type rows struct {
		Body []Row `nullable:"false"`
	}
	register(a, huma.Operation{
		Method: http.MethodPost, Path: path, Summary: summary, Tags: []string{"write"},
		Description:   "Queues all of the rows, in order, or after an error none.",
		DefaultStatus: http.StatusAccepted, MaxBodyBytes: MaxBodyBytes,
	}, limitConcurrency(a.client.Connections(), func(ctx context.Context, in *rows) (Receipt, error) {
		return Receipt{len(in.Body)}, enqueue(ctx, slices.Values(in.Body))
	}))
}
