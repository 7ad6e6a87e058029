// Package migrations holds the SQL that makes an rrwd schema. It all runs in one transaction, with
// the schema as the search path.
//
// The numbered files are for golang-migrate. Each runs once, and is never edited after a release.
// They hold tables, changes of data, and the functions that an index uses.
//
// The files in api/ hold every other function and every view, and are edited in place. They run after
// the numbered files, and replace the early versions that files 2 to 11 make. CREATE OR REPLACE keeps
// grants and users' dependent objects, but it cannot remove a function or change its signature: drop
// the old one in a numbered file.
package migrations

import (
	"embed"
	"strconv"
	"strings"
)

// Files holds the numbered migrations.
//
//go:embed *.sql
var Files embed.FS

// Latest is the version of the last migration: the number that its file name begins with.
var Latest = func() (latest int) {
	entries, _ := Files.ReadDir(".") // embedded files cannot fail to be read
	for _, entry := range entries {
		number, _, _ := strings.Cut(entry.Name(), "_")
		version, _ := strconv.Atoi(number)
		latest = max(latest, version)
	}
	return latest
}()
