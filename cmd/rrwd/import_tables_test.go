package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/internal/pgtest"
)

// A shell runs command lines in a folder, with rrwd on its path.
type shell struct {
	dir string
	env []string
}

func newShell(t *testing.T, files ...txtar.File) shell {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.Symlink(self, filepath.Join(dir, "rrwd")))
	for _, file := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, file.Name), file.Data, 0o600))
	}
	return shell{dir, append([]string{"PATH=" + dir, "HOME=" + dir}, childEnv...)}
}

func (s shell) run(line string) (output string, ok bool) {
	command := exec.Command("/bin/sh", "-c", line)
	command.Dir, command.Env = s.dir, s.env
	text, err := command.CombinedOutput()
	return string(text), err == nil
}

var (
	offeredCommand = regexp.MustCompile(`(?m)^rrwd import .*`)
	dryRunResult   = regexp.MustCompile(`(?ms)^It begins:\n  (.*?)\n.*^Read \d+ rows?: (.*?)\.$`)
)

// TestTables reads each file of testdata/tables as the kind that its archive names. A file is followed
// by one called "want", with its result or else the cause of its refusal, and then each command that
// is offered, with the result of running that.
func TestTables(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{edgesKind, "baskets", messagesKind, labelsKind} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", "tables", kind+".txtar"))
		require.NoError(t, err)
		for i := 0; i < len(archive.Files); i += 2 {
			file, want := archive.Files[i], archive.Files[i+1]
			t.Run(kind+"/"+file.Name, func(t *testing.T) {
				t.Parallel()
				sh := newShell(t, file)
				output, ok := sh.run("rrwd import --as " + kind + " --dry-run " + file.Name)
				got := []string{resultOf(output, ok)}
				for _, line := range offeredCommand.FindAllString(output, -1) {
					got = append(got, line, resultOf(sh.run(line)))
				}
				assert.Equal(t, string(bytes.TrimSpace(want.Data)), strings.Join(got, "\n"))
			})
		}
	}
}

func resultOf(output string, ok bool) string {
	if parts := dryRunResult.FindStringSubmatch(output); ok && parts != nil {
		return parts[2] + "; first " + parts[1]
	}
	cause, _, _ := strings.Cut(output, ";")
	return cause
}

func TestOfferedCommandKeepsTheFlagsButNoPassword(t *testing.T) {
	t.Parallel()
	const name = "-it's $HOME.csv"
	sh := newShell(t, txtar.File{Name: name, Data: []byte("Bon;Was $(x) 'ist';Art\n4001;tea;a\n4001;cake;a\n4002;tea;a\n4002;jam;a\n4002;fee;b\n")})
	schema, drop := pgtest.TempSchema()
	t.Cleanup(drop)
	var line string
	for _, dsn := range []string{"postgres://ann:s3cret@localhost/x", "'host=localhost password = s3cret'", "'postgres:///x?%70assword=s3cret'"} {
		output, ok := sh.run(`rrwd import --as=baskets --dsn ` + dsn + ` --schema ` + schema + ` --set walks=7 --set seed=3 --where 'Art != b' -- '-it'\''s $HOME.csv'`)
		require.False(t, ok)
		assert.NotContains(t, output, "s3cret")
		assert.Contains(t, output, `["4001" "tea" "a"]`)
		line = offeredCommand.FindString(output)
	}
	output, ok := sh.run(line)
	require.False(t, ok, "the command must not fall back on the private server")
	assert.Contains(t, output, "RRWD_DSN")

	sh.env = append(sh.env, "RRWD_DSN="+pgtest.DSN())
	output, ok = sh.run(line + " && rrwd settings --schema " + schema)
	require.True(t, ok, output)
	assert.Contains(t, output, "3 vertices and 2 edges")
	assert.Contains(t, output, "Left out 1 row for --where")
	assert.Regexp(t, `(?m)^walks\W+7\b`, output)
	assert.Regexp(t, `(?m)^seed\W+3\b`, output)
}
