package embedded

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDefaultDataDir(t *testing.T) {
	t.Setenv("XDG_DATA_HOME", "/data")
	want := "/data/rrwd"
	if isRoot() {
		want = "/var/lib/rrwd"
	}
	dir, err := DefaultDataDir()
	require.NoError(t, err)
	assert.Equal(t, want, dir)
}

func TestForeignFolderIsLeftAlone(t *testing.T) {
	s := serverIn(reachableTempDir(t))
	file := filepath.Join(s.DataDir, pgdataName, "thesis.tex")
	require.NoError(t, os.Mkdir(filepath.Dir(file), 0o700))
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	_, err := s.Create(t.Context())
	assert.ErrorContains(t, err, "is not a PostgreSQL database")
	assert.FileExists(t, file)
}

func TestEmptyPrivateFolderIsAdopted(t *testing.T) {
	s := newServer(t, "data")
	require.NoError(t, os.Mkdir(s.DataDir, 0o700))
	dsn, _ := create(t, s)
	assert.Equal(t, "1", query(t, dsn, "SELECT 1"))
}

func TestPrivateHomeServesAllButRoot(t *testing.T) {
	s := newServer(t, "home/share/data")
	home := filepath.Dir(filepath.Dir(s.DataDir))
	require.NoError(t, os.Mkdir(home, 0o700))
	_, err := s.Create(t.Context())
	if !isRoot() {
		assert.NoError(t, err)
		return
	}
	assert.ErrorContains(t, err, "cannot enter "+home+"; give a --data-dir outside it")
	assert.NoDirExists(t, filepath.Dir(s.DataDir))
}
