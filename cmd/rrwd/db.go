package main

import (
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"
)

func (a *app) dbCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "db",
		Short: "Work with the embedded PostgreSQL",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usagef("db needs one of url, psql, status and stop") },
	}
	command.AddCommand(
		&cobra.Command{Use: "url", Short: "Start it and print its DSN", Args: cobra.NoArgs, RunE: a.printURL},
		&cobra.Command{
			Use: "psql [-- ARGUMENTS]", Short: "Open psql on it", RunE: a.runPsql,
			Example: `  rrwd db psql -- -c 'SELECT * FROM rrwd.status'`,
		},
		&cobra.Command{Use: "status", Short: "Say where it is and whether it runs", Args: cobra.NoArgs, RunE: a.printServer},
		&cobra.Command{Use: "stop", Short: "Stop it; the data stays", Args: cobra.NoArgs, RunE: func(command *cobra.Command, _ []string) error {
			return a.server().Stop(command.Context())
		}},
	)
	for _, sub := range command.Commands() {
		sub.PreRun = func(*cobra.Command, []string) {
			if a.config.GetString("dsn") != "" {
				a.note("A DSN is set, but 'rrwd db' is about the embedded server only.")
			}
		}
	}
	return command
}

func (a *app) printURL(command *cobra.Command, _ []string) error {
	dsn, err := a.server().Start(command.Context())
	if err != nil {
		return err
	}
	return a.printResult(map[string]string{"dsn": dsn}, "", [][]any{{dsn}})
}

// runPsql replaces this process with psql, which then has the terminal and its signals to itself.
func (a *app) runPsql(command *cobra.Command, args []string) error {
	dsn, err := a.server().Start(command.Context())
	if err != nil {
		return err
	}
	psql, err := a.server().Psql(command.Context())
	if err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", psql, syscall.Exec(psql, append([]string{psql, "--dbname", dsn}, args...), os.Environ()))
}

func (a *app) printServer(command *cobra.Command, _ []string) error {
	status, err := a.server().Status(command.Context())
	if err != nil {
		return err
	}
	state := "stopped"
	if status.Running {
		state = fmt.Sprintf("running, process %d", status.PID)
	}
	return a.printResult(status, "", [][]any{
		{"state", state}, {"PostgreSQL", status.Version}, {"data", status.DataDir}, {"log", status.LogFile}, {"DSN", status.DSN},
	})
}
