// Package migrations holds the tables and the public SQL of an rrwd schema, as golang-migrate
// files. They run in one transaction, with the schema as the search path.
package migrations

import (
	"embed"
	"strconv"
	"strings"
)

// Files holds the migrations.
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
