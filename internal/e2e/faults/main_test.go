// Package faults_test breaks the rrwd command, its connection and its server while writers, readers
// and updaters are at work, and checks the promises of docs/guarantees.md after each fault.
//
// The seed fixes the data, the faults and the message of the protocol at which each strikes. The
// order in which processes get their turns is the machine's.
package faults_test

import (
	"bytes"
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

var (
	faultCount = flag.Int("faults", 12, "number of faults")
	seed       = flag.Uint64("seed", 1, "chooses the data, the faults and their moments")
)

// hangTimeout is how long anything may take before it counts as hung.
const hangTimeout = time.Minute

const shopFile = "../../../examples/shop.csv"

func TestMain(m *testing.M) { pgtest.Main(m) }

// A program is the path of the rrwd command.
type program string

// build compiles the command as the test was compiled, so that they share the build cache.
func build(t *testing.T) program {
	path := filepath.Join(t.TempDir(), "rrwd")
	args := []string{"build", "-buildvcs=false", "-ldflags=-w", "-o", path}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	output, err := exec.CommandContext(t.Context(), "go", append(args, "../../../cmd/rrwd")...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program(path)
}

func (p program) command(ctx context.Context, dsn, schema string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	command := exec.CommandContext(ctx, string(p), slices.Concat(args, []string{"--dsn", dsn, "--schema", schema})...)
	output := new(bytes.Buffer)
	command.Stdout, command.Stderr = output, output
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return command, output
}

// run runs a command that has to succeed.
func (p program) run(t *testing.T, schema string, args ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	defer cancel()
	command, output := p.command(ctx, pgtest.DSN(), schema, args...)
	require.NoError(t, command.Run(), "rrwd %s: %s", args, output)
}

func migrateArgs() []string {
	if pgtest.Distributed() {
		return []string{"migrate", "--distribute"}
	}
	return []string{"migrate"}
}
