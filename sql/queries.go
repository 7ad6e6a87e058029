// Package sql holds rrwd's queries. Each follows a line "-- name: NAME" in a .sql file, and says
// {schema} for the graph's schema. A package names those that it needs as the fields of a struct,
// which [Bind] fills when the program starts.
package sql

import (
	"embed"
	"reflect"
	"strings"
	"sync"
)

//go:embed *.sql
var files embed.FS

// A Query is the text of one or more statements, for any schema.
type Query string

// In returns the text for one schema, whose name is quoted already.
func (q Query) In(quotedSchema string) string {
	return strings.ReplaceAll(string(q), "{schema}", quotedSchema)
}

// On fills in a query that serves many tables, which it calls {table}.
func (q Query) On(table string) Query { return Query(strings.ReplaceAll(string(q), "{table}", table)) }

// byName holds every query under its name without underscores.
var byName = sync.OnceValue(func() map[string]Query {
	queries := make(map[string]Query)
	entries, _ := files.ReadDir(".") // embedded files cannot fail to be read
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		for _, section := range strings.Split(string(text), "-- name: ")[1:] {
			name, query, _ := strings.Cut(section, "\n")
			name = strings.ReplaceAll(name, "_", "")
			if queries[name] != "" {
				panic("sql: two queries have the name " + name)
			}
			queries[name] = Query(strings.TrimSpace(query))
		}
	}
	return queries
})

// Bind returns a struct in which a field such as TakeQueue holds the query take_queue. It panics if
// there is no such query, so a wrong name stops every test at once.
func Bind[T any]() (queries T) {
	for field, value := range reflect.ValueOf(&queries).Elem().Fields() {
		query, found := byName()[strings.ToLower(field.Name)]
		if !found {
			panic("sql: no query has the name of the field " + field.Name)
		}
		value.SetString(string(query))
	}
	return queries
}
