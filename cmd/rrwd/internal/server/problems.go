package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/rrwd/rrwd"
)

// refuse answers with an RFC 9457 problem, as the operations do.
func refuse(w http.ResponseWriter, status int, detail string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(huma.NewError(status, detail)) // This fails only if the client has gone.
}

// problem turns an error of the client into an answer. What may describe the database goes only to the log.
func (s *Server) problem(ctx context.Context, err error) error {
	const clientClosedRequest = 499 // as nginx has it; only the metrics see this
	switch {
	case errors.Is(err, rrwd.ErrInvalid):
		return huma.Error422UnprocessableEntity(err.Error())
	case errors.Is(err, rrwd.ErrUnknownVertex), errors.Is(err, rrwd.ErrUnknownCrowd):
		return huma.Error404NotFound(err.Error())
	case errors.Is(err, rrwd.ErrNoCommunities):
		return huma.Error409Conflict(err.Error() + "; run rrwd communities, or set communities=true")
	case errors.Is(err, rrwd.ErrFeedOff):
		return huma.Error409Conflict(err.Error())
	case errors.Is(err, rrwd.ErrStaleCursor):
		return huma.Error410Gone(err.Error())
	case errors.Is(err, rrwd.ErrNotMigrated), errors.Is(err, rrwd.ErrNewerSchema), errors.Is(err, rrwd.ErrStopped):
		return huma.Error503ServiceUnavailable(err.Error())
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return huma.Error504GatewayTimeout(fmt.Sprintf("the request took longer than the limit of %s", s.Timeout))
	case ctx.Err() != nil:
		return huma.NewError(clientClosedRequest, "the request was cancelled")
	}
	s.Log.Error("request failed", "error", err)
	return huma.Error503ServiceUnavailable("the database did not answer the request; the server's log says why")
}

// shortenProblems keeps a bad bulk write from being answered with a copy of itself.
func shortenProblems(_ huma.Context, _ string, answer any) (any, error) {
	const maxErrors = 10
	if problem, ok := answer.(*huma.ErrorModel); ok {
		problem.Errors = problem.Errors[:min(len(problem.Errors), maxErrors)]
		for _, detail := range problem.Errors {
			detail.Value = nil
		}
	}
	return answer, nil
}

// withJSONRoutingErrors turns the router's plain-text 404 and 405 into RFC 9457 problems.
func withJSONRoutingErrors(mux *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := mux.Handler(r); pattern == "" {
			w = routingRefusal{w}
		}
		mux.ServeHTTP(w, r)
	})
}

// A routingRefusal keeps the status and the Allow header of the router's answer, and replaces its text.
type routingRefusal struct{ http.ResponseWriter }

func (w routingRefusal) WriteHeader(status int) {
	refuse(w.ResponseWriter, status, "there is no such operation; /openapi.json lists them")
}

func (routingRefusal) Write(text []byte) (int, error) { return len(text), nil }
