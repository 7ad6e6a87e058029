package pgtest

import (
	"os"
	"testing"
)

// Distributed reports whether RRWD_TEST_DISTRIBUTE is set. Tests then distribute each schema that
// they create, and RRWD_TEST_DSN must name the coordinator of a Citus cluster.
func Distributed() bool { return os.Getenv("RRWD_TEST_DISTRIBUTE") != "" }

// SkipIfDistributed skips a test that cannot hold on a distributed schema.
func SkipIfDistributed(tb testing.TB, reason string) {
	tb.Helper()
	if Distributed() {
		tb.Skip("not on a distributed schema: " + reason)
	}
}
