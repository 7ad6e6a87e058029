// Command rrwd keeps the clusters of a changing graph up to date in PostgreSQL.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/embedded"
)

// Exit codes.
const (
	exitFailed = 1
	exitUsage  = 2
	exitBusy   = 75 // EX_TEMPFAIL of sysexits.h
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	os.Exit(run(ctx))
}

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func run(ctx context.Context) int {
	a := newApp()
	command, err := a.rootCommand().ExecuteContextC(ctx)
	a.progress.clear()
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && !errors.Is(err, rrwd.ErrInDoubt) {
		err = errors.New("stopped by a signal; work that was not committed is undone, and nothing queued is lost")
	}
	fmt.Fprintf(os.Stderr, "rrwd: %v\n", err)

	_, misused := errors.AsType[usageError](err)
	switch {
	case misused || !a.parsed:
		fmt.Fprintf(os.Stderr, "See '%s --help'.\n", command.CommandPath())
		return exitUsage
	case errors.Is(err, rrwd.ErrBusy):
		return exitBusy
	case errors.Is(err, embedded.ErrNotCreated):
		fmt.Fprintln(os.Stderr, "Name a database with --dsn or RRWD_DSN, or create the embedded one with 'rrwd import FILE' or 'rrwd migrate'.")
	case errors.Is(err, rrwd.ErrNotMigrated):
		fmt.Fprintln(os.Stderr, "Run 'rrwd migrate', or choose another graph with --schema; 'rrwd graphs' lists them.")
	case errors.Is(err, rrwd.ErrWouldDiscard), errors.Is(err, rrwd.ErrWouldGrow):
		fmt.Fprintln(os.Stderr, "Add --yes to make it anyway.")
	case errors.Is(err, rrwd.ErrNewerSchema):
		fmt.Fprintln(os.Stderr, "Upgrade rrwd.")
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "rrwd",
		Short: "Keep the clusters of a changing graph up to date in PostgreSQL",
		Long: `rrwd keeps the clusters of a changing graph up to date in PostgreSQL.

Start with 'rrwd import FILE', then 'rrwd cluster KEY'. Applications queue changes
from SQL or Go, and 'rrwd update' applies them. With no DSN, rrwd runs a private
PostgreSQL of its own.`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.configure,
	}
	addGlobalFlags(root.PersistentFlags())
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Load and update:", []*cobra.Command{
			a.importCommand(), exampleCommand(), a.followCommand(), a.unfollowCommand(), a.updateCommand(), a.initCommand(), a.serveCommand(),
		}},
		{"Read:", []*cobra.Command{
			a.searchCommand(), a.clusterCommand(), a.relatedCommand(), a.explainCommand(), a.changesCommand(), a.trendCommand(),
			a.communitiesCommand(), a.componentsCommand(), a.crowdsCommand(), a.alertsCommand(), a.exportCommand(), a.statusCommand(),
		}},
		{"Manage:", []*cobra.Command{
			a.migrateCommand(), a.settingsCommand(), a.verifyCommand(), a.graphsCommand(), a.clearCommand(), a.dbCommand(),
			a.benchCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.title
			root.AddCommand(command)
		}
	}
	return root
}

// version is the module's, which the go command takes from the tag or the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
