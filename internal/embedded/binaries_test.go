package embedded

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withMirror leaves the server nothing installed, and only handler to download from.
func withMirror(t *testing.T, s Server, handler http.HandlerFunc) Server {
	t.Helper()
	mirror := httptest.NewServer(handler)
	t.Cleanup(mirror.Close)
	provider := s.downloadProvider(t.TempDir())
	provider.BaseURL = mirror.URL
	s.BinDir, s.sources = "", binarySources{dirs: []string{}, provider: provider}
	return s
}

func TestChoiceOfBinaries(t *testing.T) {
	fake := func(version string) string { return fakeBinaries(t, t.TempDir(), version, "") }
	v13, v15, v17, other17, clientOnly := fake("13.9"), fake("15.4 (Debian 15.4-1)"), fake("17beta1"), fake("17.2"), fake("18.0")
	require.NoError(t, os.Remove(filepath.Join(clientOnly, "postgres")))

	for name, test := range map[string]struct {
		binDir    string
		major     int
		want      string
		wantError string
	}{
		"new data takes the newest":    {want: v17},
		"old data takes its own":       {major: 15, want: v15},
		"the flag wins":                {binDir: v15, want: v15},
		"the flag names another major": {binDir: v17, major: 15, wantError: "holds PostgreSQL 17, but this database needs PostgreSQL 15"},
		"the flag names too old a one": {binDir: v13, wantError: "rrwd needs PostgreSQL 14 or later"},
		"the flag names no server":     {binDir: clientOnly, wantError: "--pg-bin must be a folder with postgres"},
		"old data has none":            {major: 16, wantError: "apt install postgresql-16"},
		"old data has no download":     {major: 14, wantError: "no download of version 14"},
	} {
		t.Run(name, func(t *testing.T) {
			s := withMirror(t, Server{}, http.NotFound)
			s.BinDir, s.sources.dirs = test.binDir, []string{v13, v15, v17, other17, clientOnly}
			bin, err := s.findBinaries(t.Context(), test.major)
			if test.wantError != "" {
				assert.ErrorContains(t, err, test.wantError)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, test.want, bin.dir)
		})
	}
}

func TestPathIsSearchedLastAndNeverRelatively(t *testing.T) {
	t.Setenv("PATH", ".:/somewhere/bin")
	dirs := Server{}.searchDirs()
	assert.NotContains(t, dirs, ".")
	assert.Equal(t, len(dirs)-1, slices.Index(dirs, "/somewhere/bin"))
}

func TestDataOfAMissingMajorIsKept(t *testing.T) {
	s := newServer(t, "data")
	dsn, db := create(t, s)
	query(t, dsn, "CREATE TABLE kept AS SELECT 1")
	require.NoError(t, s.Stop(t.Context()))

	upgraded := withMirror(t, s, http.NotFound)
	upgraded.sources.dirs = []string{fakeBinaries(t, reachableTempDir(t), "99.0", "")}
	_, err := upgraded.Create(t.Context())
	require.ErrorContains(t, err, describeNeed(db.major))

	create(t, s)
	assert.Equal(t, "1", query(t, dsn, "TABLE kept"))
}

func TestFailedInitdbSaysWhy(t *testing.T) {
	s := newServer(t, "data")
	s.BinDir = fakeBinaries(t, reachableTempDir(t), "17.0", "echo disk full >&2; exit 1")
	_, err := s.Create(t.Context())
	assert.ErrorContains(t, err, "disk full")
	assert.NoDirExists(t, filepath.Join(s.DataDir, pgdataName))
}

func TestTamperedDownloadIsRefused(t *testing.T) {
	var log []string
	s := newServer(t, "data")
	s.Log = func(line string) { log = append(log, line) }
	s = withMirror(t, s, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("not the pinned archive")) })

	_, err := s.Create(t.Context())
	assert.ErrorContains(t, err, "SHA-256 mismatch")
	assert.ErrorContains(t, err, "apt install postgresql,")
	assert.NoDirExists(t, s.DataDir)
	require.Len(t, log, 1)
	assert.Regexp(t, `^downloading .*/postgresql-18\.`, log[0])
}

// No archive that a test can make has the pinned digest, so this provider stands
// in for a finished download, in the private folder that the real one makes.
func TestDownloadIsRunnableByTheServersAccount(t *testing.T) {
	entry := filepath.Join(reachableTempDir(t), "entry")
	require.NoError(t, os.Mkdir(entry, 0o700))
	released := false
	provider := func(_ context.Context, request embeddedpostgres.BinaryRequest) (*embeddedpostgres.Installation, error) {
		bin := fakeBinaries(t, filepath.Join(entry, "postgresql", "bin"), string(request.Version), "")
		return &embeddedpostgres.Installation{Dir: filepath.Dir(bin), Release: func() error { released = true; return nil }}, nil
	}
	s := Server{sources: binarySources{dirs: []string{}, provider: embeddedpostgres.ProviderFunc(provider)}}
	owner, err := newOwner()
	require.NoError(t, err)

	bin, err := s.binariesFor(t.Context(), 16, owner)
	require.NoError(t, err)
	assert.Equal(t, 16, bin.major)
	assert.NoError(t, owner.run(t.Context(), "/", bin.path("initdb")))
	assert.True(t, released)
}
