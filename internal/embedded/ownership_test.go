package embedded

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// foreignDir returns a folder that belongs to the server's account, and skips the test unless it runs as root.
func foreignDir(t *testing.T) (string, account) {
	t.Helper()
	if !isRoot() {
		t.Skip("only root acts for another account")
	}
	owner, err := newOwner()
	require.NoError(t, err)
	dir := reachableTempDir(t)
	require.NoError(t, owner.chown(dir))
	return dir, owner
}

func TestRootDownloadsOnlyIntoItsOwnFolder(t *testing.T) {
	foreign, _ := foreignDir(t)
	own, shared := reachableTempDir(t), reachableTempDir(t)
	require.NoError(t, os.Chmod(shared, 0o777))
	require.NoError(t, os.Symlink(filepath.Join("..", filepath.Base(foreign)), filepath.Join(own, "outwards")))
	require.NoError(t, os.Symlink(own, filepath.Join(foreign, "inwards")))

	assert.NoError(t, makeRootOnlyDir(filepath.Join(own, "cache")))
	assert.ErrorContains(t, makeRootOnlyDir(shared), shared)
	for _, dir := range []string{foreign, filepath.Join(foreign, "cache"), filepath.Join(foreign, "inwards"), filepath.Join(own, "outwards")} {
		assert.ErrorContains(t, makeRootOnlyDir(dir), "users other than root can change "+foreign+",", dir)
	}
}

func TestRootRunsNoProgramOfAnotherUser(t *testing.T) {
	foreign, owner := foreignDir(t)
	s := Server{DataDir: reachableTempDir(t), BinDir: fakeBinaries(t, filepath.Join(foreign, "bin"), "", "")}
	// This one reports its user as its version.
	require.NoError(t, os.WriteFile(filepath.Join(s.BinDir, "postgres"), []byte("#!/bin/sh\necho \"(PostgreSQL) $(id -u)\"\n"), 0o755))
	bin, err := inspect(t.Context(), s.BinDir)
	require.NoError(t, err)
	assert.Equal(t, owner.uid, bin.major)

	pgdata := filepath.Join(s.DataDir, pgdataName)
	require.NoError(t, os.Mkdir(pgdata, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(pgdata, "PG_VERSION"), []byte(strconv.Itoa(bin.major)), 0o600))
	psql, _ := s.Psql(t.Context())
	assert.NotEqual(t, bin.path("psql"), psql)
}
