// Package sql holds the store's queries. Each follows a line "-- name: NAME" in a .sql file, and
// says {schema} for the graph's schema.
package sql

import (
	"embed"
	"strings"
)

//go:embed *.sql
var files embed.FS

// Queries returns every query by name, for a schema that is quoted already.
func Queries(quotedSchema string) map[string]string {
	queries := make(map[string]string)
	entries, _ := files.ReadDir(".") // embedded files cannot fail to be read
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		for _, section := range strings.Split(string(text), "-- name: ")[1:] {
			name, query, _ := strings.Cut(section, "\n")
			queries[name] = strings.ReplaceAll(strings.TrimSpace(query), "{schema}", quotedSchema)
		}
	}
	return queries
}
