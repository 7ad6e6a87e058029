// Package server is the HTTP side of rrwd serve: the JSON API, the page, health checks and metrics.
// It reaches the graph only through the root package.
package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/rrwd/rrwd"
)

// Config says who may do what.
type Config struct {
	// Token may read and write, and ReadToken may only read. With neither, anyone on this machine may do both.
	Token, ReadToken string
	// ReadOnly refuses every write.
	ReadOnly bool
	// Timeout limits each request. The default is [DefaultTimeout].
	Timeout time.Duration
	// Update answers POST /v1/update. It must not wait on a connection that requests use.
	Update  func(context.Context) (rrwd.Report, error)
	Version string
	Log     *slog.Logger
}

// A Server is the handler for one graph.
type Server struct {
	Config
	client  *rrwd.Client
	metrics *metrics
	handler http.Handler
	// clockHeld is what the last update of each graph reported, so that the log says it only once.
	clockHeld sync.Map
}

// New returns a server that answers from a client.
func New(client *rrwd.Client, config Config) *Server {
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	s := &Server{Config: config, client: client, metrics: newMetrics()}

	mux := http.NewServeMux()
	s.addAPI(mux)
	addPage(mux)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", s.serveReadiness)
	mux.HandleFunc("GET /metrics", s.serveMetrics)
	s.handler = s.observe(mux, s.guard(s.limit(withJSONRoutingErrors(mux))))
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Serve answers on a listener until ctx ends, and then lets the requests in hand finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const grace = 8 * time.Second // Docker kills after ten
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       s.Timeout + grace,
		WriteTimeout:      s.Timeout + grace,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	defer server.Close()
	s.Log.Info("serving", "url", "http://"+listener.Addr().String(), "graph", s.client.Schema(), "read_only", s.ReadOnly)
	defer s.Log.Info("stopped")
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		s.Log.Warn("requests were cut off by the shutdown")
	}
	return nil
}

// serveReadiness says whether requests can be answered. They can be even while updates fail.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request) {
	if _, err := s.client.FirstVertices(r.Context(), "", 1); err != nil {
		s.Log.Debug("not ready", "error", err)
		refuse(w, http.StatusServiceUnavailable, "the graph cannot be read")
		return
	}
	fmt.Fprintln(w, "ok")
}
