// Package migrations holds the tables and the public SQL of an rrwd schema, as golang-migrate
// files. They run in one transaction, with the schema as the search path.
package migrations

import "embed"

// Files holds the migrations.
//
//go:embed *.sql
var Files embed.FS

// Latest is the version of the last migration.
const Latest = 5
