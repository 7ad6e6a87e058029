package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/labelled"
	"github.com/rrwd/rrwd/internal/embedded"
)

// An app is what every command needs: the configuration and a way to the database.
type app struct {
	config   *viper.Viper
	options  rrwd.Options
	json     bool
	quiet    bool
	progress *progress
	labelsOf func(keys []string) (map[string]string, error) // set once there is a client
	parsed   bool                                           // cobra has accepted the command line
}

func newApp() *app { return &app{config: viper.New(), progress: newProgress()} }

func addGlobalFlags(flags *pflag.FlagSet) {
	flags.String("dsn", "", "PostgreSQL URL or key=value string (default: the embedded server)")
	flags.String("schema", rrwd.DefaultSchema, "schema that holds the graph")
	flags.String("data-dir", "", "folder of the embedded server")
	flags.String("pg-bin", "", "folder of the PostgreSQL binaries for the embedded server")
	flags.String("memory", "1GiB", "memory budget; the rest goes to scratch files in TMPDIR")
	flags.Int("threads", 0, "cores to use (default: all, up to 8)")
	flags.String("config", "", "config file (default: rrwd/config.yaml in the user's config folder)")
	flags.Bool("json", false, "print results as JSON")
	flags.BoolP("quiet", "q", false, "print no progress and no summary")
}

// configure reads flags, then RRWD_ variables, then the config file.
func (a *app) configure(command *cobra.Command, _ []string) error {
	if err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups()); err != nil {
		return err
	}
	a.parsed = true
	a.config.SetEnvPrefix("rrwd")
	a.config.SetEnvKeyReplacer(strings.NewReplacer("-", "_"))
	a.config.AutomaticEnv()
	if err := a.config.BindPFlags(command.Root().PersistentFlags()); err != nil {
		return err
	}
	if err := a.readConfigFile(command.Root().PersistentFlags()); err != nil {
		return err
	}

	memory, err := humanize.ParseBytes(a.config.GetString("memory"))
	if err != nil || memory < rrwd.MinMemory {
		return usagef("--memory must be a size such as 512MiB, and at least %s", humanize.IBytes(rrwd.MinMemory))
	}
	a.json, a.quiet = a.config.GetBool("json"), a.config.GetBool("quiet")
	a.options.Schema = a.config.GetString("schema")
	a.options.Threads = cmp.Or(a.config.GetInt("threads"), rrwd.DefaultThreads())
	a.options.Memory = int64(memory)
	a.options.Warn = warn
	if !a.quiet {
		a.options.Progress = a.progress.show
	}
	// Garbage counts against the memory budget too, so collect eagerly near it and seldom below it.
	debug.SetMemoryLimit(max(a.options.Memory/10*9, 64<<20))
	debug.SetGCPercent(250)
	// Go polls the network only every 10 ms while all its threads are busy, which leaves PostgreSQL
	// waiting. A few spare threads prevent that.
	runtime.GOMAXPROCS(max(runtime.GOMAXPROCS(0), a.options.Threads+3))
	return nil
}

func (a *app) readConfigFile(known *pflag.FlagSet) error {
	if file := a.config.GetString("config"); file != "" {
		a.config.SetConfigFile(file)
	} else if dir, err := os.UserConfigDir(); err == nil {
		a.config.AddConfigPath(filepath.Join(dir, "rrwd"))
	}
	err := a.config.ReadInConfig()
	if _, absent := errors.AsType[viper.ConfigFileNotFoundError](err); err != nil && !absent {
		return fmt.Errorf("config file: %w", err)
	}
	// A misspelt dsn must not send the work to the embedded server.
	for _, key := range a.config.AllKeys() {
		if known.Lookup(key) == nil {
			return fmt.Errorf("config file %s: %q is not the name of a global flag", a.config.ConfigFileUsed(), key)
		}
	}
	return nil
}

func (a *app) server() embedded.Server {
	return embedded.Server{DataDir: a.config.GetString("data-dir"), BinDir: a.config.GetString("pg-bin"), Log: func(line string) {
		a.note("%s", line)
	}}
}

// An access says whether a command may create the embedded database. Most may not: a cron job that
// lost its DSN must fail, and not succeed against a new, empty database.
type access bool

const (
	existing  access = false
	mayCreate access = true
)

func (a *app) dsn(ctx context.Context, mode access) (string, error) {
	if dsn := a.config.GetString("dsn"); dsn != "" {
		return dsn, nil
	}
	if mode == mayCreate {
		return a.server().Create(ctx)
	}
	return a.server().Start(ctx)
}

// connect calls work with an open client.
func (a *app) connect(ctx context.Context, mode access, work func(*rrwd.Client) error) error {
	dsn, err := a.dsn(ctx, mode)
	if err != nil {
		return err
	}
	client, err := rrwd.Open(ctx, dsn, a.options)
	if err != nil {
		return err
	}
	defer client.Close()
	a.labelsOf = func(keys []string) (map[string]string, error) { return labelled.Lookup(ctx, client, keys) }
	return work(client)
}

// withClient makes a command's RunE out of work on an existing database.
func (a *app) withClient(work func(context.Context, *rrwd.Client, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		return a.connect(ctx, existing, func(c *rrwd.Client) error { return work(ctx, c, args) })
	}
}

func (a *app) addNoWait(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&a.options.NoWait, "no-wait", false, "exit with code 75 if another update is running")
	return command
}

func (a *app) addYes(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&a.options.Discard, "yes", false, "allow a change that discards stored data, or multiplies its size")
	return command
}
