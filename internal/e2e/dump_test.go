package e2e_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// fixtureSchema stands for the schema's name in a fixture.
const fixtureSchema = "fixture_schema"

func TestDumpAndRestore(t *testing.T) {
	t.Parallel()
	pgtest.NeedsSession(t, "pg_dump changes settings")
	for name, fill := range samples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t)
			fill(g)
			g.recordAnswers()
			if *rewrite {
				saveFixture(t, g, filepath.Join("testdata/fixtures/unreleased", name+".sql.gz"))
			}
			archive := pgTool(t, nil, "pg_dump", "--schema", g.Schema(), "--format=custom")
			g.exec("DROP SCHEMA " + g.Schema() + " CASCADE")
			pgTool(t, archive, "pg_restore", "--single-transaction")
			g.requireRestored()
		})
	}
}

// changedDefaults are the stored settings that migrations replace.
var changedDefaults = map[string]string{
	`"stop_words": "english"`: `"stop_words": "auto"`, `"profile_half_life": "2d10h"`: `"profile_half_life": "1h"`,
	`"signature_bits": 23`: `"signature_bits": 64`, `"prefix_trees": 13`: `"prefix_trees": 24`,
}

func TestFixturesOfEveryReleaseOpen(t *testing.T) {
	t.Parallel()
	if *rewrite {
		t.Skip("the fixtures are being written")
	}
	files, err := filepath.Glob("testdata/fixtures/*/*.sql.gz")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimPrefix(file, "testdata/fixtures/"), func(t *testing.T) {
			t.Parallel()
			g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
			g.restore(file)
			for before, after := range changedDefaults {
				g.exec("UPDATE rrwd.answers SET rows = replace(rows::text, $1, $2)::jsonb", before, after)
			}
			require.NoError(t, g.CreateDatabaseTables(background))
			g.requireRestored()
		})
	}
}

// pgTool runs a client program of PostgreSQL on the test database, and returns its output.
func pgTool(t *testing.T, input []byte, name string, args ...string) []byte {
	command := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("RRWD_PG_BIN"), name), append(args, "--dbname", pgtest.DSN())...)
	var stderr strings.Builder
	command.Stdin, command.Stderr = bytes.NewReader(input), &stderr
	output, err := command.Output()
	if !*rewrite && (errors.Is(err, exec.ErrNotFound) || strings.Contains(stderr.String(), "server version mismatch")) {
		t.Skipf("no %s as new as the server; RRWD_PG_BIN can name its folder", name)
	}
	require.NoError(t, err, stderr.String())
	return output
}

// saveFixture writes a dump that needs no psql, and sets nothing that outlasts it or that an older server lacks.
func saveFixture(t *testing.T, g graph, file string) {
	dump := pgTool(t, nil, "pg_dump", "--schema", g.Schema(), "--no-owner", "--no-privileges", "--rows-per-insert=100")
	dump = regexp.MustCompile(`(?m)^(SET \w+ = |SELECT pg_catalog.set_config|\\(un)?restrict ).*\n`).ReplaceAll(dump, nil)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(bytes.ReplaceAll(dump, []byte(g.Schema()), []byte(fixtureSchema)))
	require.NoError(t, errors.Join(err, packer.Close(), os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, packed.Bytes(), 0o644)))
}

// restore makes the graph's schema from a fixture, and does not migrate it.
func (g graph) restore(file string) {
	// Not exec, which would take the setting rrwd.following for a name in the schema.
	_, err := sharedPool().Exec(background, "SET LOCAL search_path = ''; SET LOCAL check_function_bodies = off;"+
		strings.ReplaceAll(readFixture(g.t, file), fixtureSchema, g.Schema()))
	require.NoError(g.t, err)
}

func readFixture(t tester, file string) string {
	packed, err := os.ReadFile(file)
	require.NoError(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	dump, err := io.ReadAll(unpacker)
	require.NoError(t, err)
	return string(dump)
}

// inUTC runs a query in a time zone that does not depend on the server, and scans its one row if asked to.
func (g graph) inUTC(query string, results ...any) {
	require.NoError(g.t, pgx.BeginFunc(background, sharedPool(), func(tx pgx.Tx) error {
		if _, err := tx.Exec(background, "SET LOCAL timezone = 'UTC'"); err != nil {
			return err
		}
		return tx.QueryRow(background, g.qualify(query)).Scan(results...)
	}), query)
}

// rowsAsJSON is a query for all rows of a view, in which the schema's name does not show.
func (g graph) rowsAsJSON(view string) string {
	return "(SELECT replace(coalesce(jsonb_agg(v), '[]')::text, '" + g.Schema() + "', '')::jsonb AS rows FROM rrwd." + view + " AS v) AS found"
}

// recordAnswers keeps the rows of each public view in a table, which a dump takes along.
func (g graph) recordAnswers() {
	g.exec("CREATE TABLE rrwd.answers (name text, rows jsonb)")
	for _, view := range column[string](g,
		"SELECT relname::text FROM pg_class WHERE relnamespace = $1::text::regnamespace AND obj_description(oid, 'pg_class') IS NOT NULL", g.Schema()) {
		g.inUTC("INSERT INTO rrwd.answers SELECT '"+view+"', rows FROM "+g.rowsAsJSON(view)+" RETURNING 1", nil)
	}
}

// requireRestored checks that each view gives the recorded rows, perhaps with further columns, and
// that updates carry on from there.
func (g graph) requireRestored() {
	views := column[string](g, "SELECT name FROM rrwd.answers")
	require.Contains(g.t, views, "clusters")
	for _, view := range views {
		var same bool
		g.inUTC("SELECT found.rows @> answers.rows AND jsonb_array_length(found.rows) = jsonb_array_length(answers.rows) FROM rrwd.answers, "+
			g.rowsAsJSON(view)+" WHERE name = '"+view+"'", &same)
		assert.True(g.t, same, "the rows of %s differ", view)
	}
	g.verify()

	require.Positive(g.t, g.status().Queued)
	report := g.update()
	assert.Positive(g.t, report.Walks)
	assert.Equal(g.t, report.Loaded, report.Rebuilt, "only a followed table is loaded anew")
	assert.Zero(g.t, g.status().Queued)
	g.verify()
}
