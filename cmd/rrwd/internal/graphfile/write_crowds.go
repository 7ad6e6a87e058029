package graphfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/rrwd/rrwd"
)

// WriteCrowds writes each author with their crowd. In GraphML the crowds are nodes too, joined to
// their members. Crowds that no snapshot has named yet are numbered -1, -2 and so on.
func WriteCrowds(w io.Writer, format Format, snapshot rrwd.CrowdSnapshot) error {
	var unnamed int64
	crowds := make([]rrwd.Crowd, len(snapshot.Crowds))
	for i, c := range snapshot.Crowds {
		if c.ID == 0 {
			unnamed--
		}
		crowds[i], crowds[i].ID = c, cmp.Or(c.ID, unnamed)
	}
	if format == GraphML {
		return writeCrowdGraph(w, crowds)
	}
	at := snapshot.At.UTC().Format(time.RFC3339)
	members := func(yield func(record, error) bool) {
		for _, c := range crowds {
			terms := strings.Join(c.Terms, " ")
			for _, m := range c.Members {
				if !yield(record{source: m.Author, numbers: [2]float64{float64(c.ID)}, texts: [3]string{terms, m.MessageID, at}}, nil) {
					return
				}
			}
		}
	}
	s := shape{ends: []string{"author"}, numbers: []string{"crowd"}, texts: []string{"terms", "message_id", "at"}, whole: true}
	return write(w, format, s, members, func(r record) record { return r })
}

func writeCrowdGraph(w io.Writer, crowds []rrwd.Crowd) error {
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	_, _ = out.Write(beginGraphML(nil))
	fmt.Fprintf(out, graphMLKey, "kind", "node", "string")
	fmt.Fprintf(out, graphMLKey, "crowd", "node", "long")
	fmt.Fprintf(out, "  <graph edgedefault=%q>\n", Undirected)
	const node = `    <node id="%s">%s<data key="kind">%s</data><data key="crowd">%d</data></node>` + "\n"
	for _, c := range crowds {
		id := fmt.Sprint("c", c.ID)
		fmt.Fprintf(out, node, id, appendNames(nil, fmt.Sprint("crowd ", c.ID), strings.Join(c.Terms, " ")), "crowd", c.ID)
		for i, m := range c.Members {
			member := fmt.Sprint(id, "a", i)
			fmt.Fprintf(out, node, member, appendNames(nil, m.Author, ""), "author", c.ID)
			fmt.Fprintf(out, "    <edge source=%q target=%q/>\n", member, id)
		}
	}
	_, _ = out.Write(graphMLEncoder{}.end(nil))
	return out.Flush()
}
