package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/server"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/webhook"
)

// serveOptions hold the flags of the serve command.
type serveOptions struct {
	server.Config
	address string
	updates rrwd.RunOptions
	webhook *webhook.Sender // nil if there is none
	verbose bool
	all     bool
}

func (a *app) serveCommand() *cobra.Command {
	var s serveOptions
	command := &cobra.Command{
		Use:   "serve",
		Short: "Apply changes as they arrive, and serve a JSON API and a page",
		Long: `Apply changes as they arrive, and serve a JSON API, a page and metrics. It migrates
the schema if need be, and is safe beside cron and beside another serve.

Any address but loopback needs a token, of 16 characters or more:

  RRWD_TOKEN       may read and write
  RRWD_READ_TOKEN  may only read

--webhook signs its requests with RRWD_WEBHOOK_SECRET.

Logs go to standard error, with --json as JSON.`,
		Example: `  rrwd serve
  RRWD_TOKEN=$(cat /etc/rrwd/token) rrwd serve --listen :8420`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.String("listen", "127.0.0.1:8420", "address to listen on (also RRWD_LISTEN)")
	flags.String("webhook", "", "post each alert to this `URL` (also RRWD_WEBHOOK, which other users cannot see)")
	flags.BoolVar(&s.ReadOnly, "read-only", false, "do not migrate or update, and refuse writes")
	flags.BoolVar(&s.all, "all", false, "also update every other graph of the database that the role owns")
	flags.DurationVar(&s.updates.Interval, "interval", rrwd.DefaultInterval, "how often to look for changes")
	flags.DurationVar(&s.Timeout, "timeout", server.DefaultTimeout, "the longest that a request may take")
	flags.BoolVarP(&s.verbose, "verbose", "v", false, "log every update and request")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		for _, name := range []string{"listen", "webhook"} {
			if err := a.config.BindPFlag(name, flags.Lookup(name)); err != nil {
				return err
			}
		}
		// Tokens and secrets have no flags, since other users can read a command line.
		s.address, s.Token, s.ReadToken = a.config.GetString("listen"), a.config.GetString("token"), a.config.GetString("read-token")
		if err := s.Validate(s.address); err != nil {
			return usageError{err}
		}
		if s.updates.Interval <= 0 || s.Timeout <= 0 {
			return usagef("--interval and --timeout must be positive")
		}
		if s.all && s.ReadOnly {
			return usagef("--all updates graphs, so it cannot go with --read-only")
		}
		if url := a.config.GetString("webhook"); url != "" {
			if s.ReadOnly {
				return usagef("--webhook stores what it has delivered, so it cannot go with --read-only")
			}
			if s.webhook, err = webhook.New(url, a.config.GetString("webhook-secret")); err != nil {
				return usageError{err}
			}
		}
		s.Version, s.Log = version(), a.logger(s.verbose)
		return a.serve(command.Context(), s)
	}
	return command
}

func (a *app) logger(verbose bool) *slog.Logger {
	options := &slog.HandlerOptions{}
	if verbose {
		options.Level = slog.LevelDebug
	} else if a.quiet {
		options.Level = slog.LevelWarn
	}
	if a.json {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

func (a *app) serve(ctx context.Context, s serveOptions) error {
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	a.options.Progress, a.options.Warn = nil, func(message string) { s.Log.Warn(message) }
	if s.ReadOnly {
		return a.connect(ctx, existing, func(c *rrwd.Client) error {
			if _, err := c.Status(ctx); err != nil {
				return err
			}
			return server.New(c, s.Config).Serve(ctx, listener)
		})
	}
	dsn, err := a.dsn(ctx, mayCreate)
	if err != nil {
		return err
	}
	updates, requests, err := rrwd.OpenPair(ctx, dsn, a.options)
	if err != nil {
		return err
	}
	defer updates.Close()
	defer requests.Close()
	if err := updates.CreateDatabaseTables(ctx); err != nil {
		return err
	}
	updater := updates.NewUpdater()
	s.Update = updater.Update
	handler := server.New(requests, s.Config)
	s.updates.Updated = handler.Updated
	if s.all {
		s.updates.Others = handler.UpdatedGraph
	}
	group, ctx := errgroup.WithContext(ctx)
	if s.webhook != nil {
		// This comes before the first update, whose alerts a new webhook would otherwise miss.
		if _, err := s.webhook.Subscribe(ctx, requests); err != nil {
			return err
		}
		group.Go(func() error {
			s.webhook.Run(ctx, requests, s.Log)
			return nil
		})
	}
	group.Go(func() error { return handler.Serve(ctx, listener) })
	group.Go(func() error { return updater.Run(ctx, s.updates) })
	return group.Wait()
}
