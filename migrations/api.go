package migrations

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"strings"
)

//go:embed api/*.sql
var apiFiles embed.FS

// apiOrder names the files of api/. Each may use what those before it define.
var apiOrder = []string{
	"unpack", "queue", "graph", "labels", "clusters", "pages", "baskets", "changes", "ranking", "explain", "related",
	"follow", "follow_labels", "follow_messages", "communities", "messages", "crowds", "alerts", "upgrade",
}

var apiSource = func() string {
	var source strings.Builder
	for _, name := range apiOrder {
		text, err := apiFiles.ReadFile("api/" + name + ".sql")
		if err != nil {
			panic(err) // apiOrder names a file that does not exist
		}
		source.Write(text)
	}
	return source.String()
}()

// APIHash identifies the text of the views and functions, whatever the schema is called.
var APIHash = fmt.Sprintf("%x", sha256.Sum256([]byte(apiSource)))

// API returns the statements that create or replace the views and functions, for a schema name that
// is quoted already. The files say {schema} for it, which they may do only in bodies quoted with $$.
func API(quotedSchema string) string {
	// The quote around a body must not occur in the name, where it would end the body.
	quote := "$$"
	for strings.Contains(quotedSchema, quote) {
		quote = "$_" + quote[1:]
	}
	return strings.NewReplacer("{schema}", quotedSchema, "$$", quote).Replace(apiSource)
}
