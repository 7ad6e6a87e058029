package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

// TestShopGuide runs the guide's blocks in order. A comment that ends a block of SQL gives the rows to expect.
func TestShopGuide(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("psql"); err != nil {
		t.Skip("the guide needs psql")
	}
	guide, err := os.ReadFile("../../docs/shop.md")
	require.NoError(t, err)
	self, err := os.Executable()
	require.NoError(t, err)
	dir, dsn := t.TempDir(), pgtest.Database(t)
	require.NoError(t, os.Symlink(self, filepath.Join(dir, "rrwd")))
	shop, err := pgconn.Connect(t.Context(), dsn)
	require.NoError(t, err)
	defer shop.Close(t.Context())

	functions := bytes.Join(regexp.MustCompile(`(?ms)^\w+\(\) \{.*?^\}\n`).FindAll(guide, -1), nil)
	checked := 0
	for _, block := range regexp.MustCompile("(?s)```(sh|sql)\n(.*?)(?:-- ([^\n]*)\n)?```").FindAllStringSubmatch(string(guide), -1) {
		language, code, want := block[1], block[2], block[3]
		if language == "sh" {
			shell := exec.CommandContext(t.Context(), "sh", "-ec", string(functions)+code)
			shell.Dir, shell.Env = dir, append(os.Environ(), childEnv...)
			shell.Env = append(shell.Env, "RRWD_DSN="+dsn, "RRWD_SCHEMA=rrwd", "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
			output, err := shell.CombinedOutput()
			require.NoError(t, err, "%s\n%s", code, output)
			continue
		}
		results, err := shop.Exec(t.Context(), code).ReadAll()
		require.NoError(t, err, code)
		var rows []string
		for _, row := range results[len(results)-1].Rows {
			rows = append(rows, string(bytes.Join(row, []byte(" "))))
		}
		assert.Equal(t, want, strings.Join(rows, ", "), code)
		checked += len(rows)
	}
	assert.Greater(t, checked, 10)
}
