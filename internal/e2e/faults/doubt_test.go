package faults_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

// Someone who is told that a file was not imported will import it again, and --add counts it twice.
func testImportInDoubt(t *testing.T, p program) {
	schema := pgtest.Schema(t)
	p.run(t, schema, migrateArgs()...)
	dsn, stop := startProxy(t, schema, cutAfterCommit(func() bool { return true }))
	defer stop()
	command, output := p.command(t.Context(), dsn, schema, "import", "--add", shopFile)
	require.Error(t, command.Run())
	assert.Contains(t, output.String(), "may have been imported")

	// On Citus this also settles what the cut commit left prepared on the workers.
	p.run(t, schema, "update")
	p.run(t, schema, "verify")
}
