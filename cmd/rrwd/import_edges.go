package main

import (
	"context"
	"errors"
	"iter"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

const edgesKind = "edges"

// openEdges honours what a file says of its direction. One that is directed makes a new graph
// directed, and one that is not gives a directed graph each edge both ways.
func openEdges(i *importer, input *graphfile.Files) (file source, err error) {
	return openSource(i, input, graphfile.Edges, func(c *rrwd.Client, ctx context.Context, edges iter.Seq2[rrwd.Edge, error], options rrwd.ImportOptions,
	) (rrwd.ImportReport, error) {
		// The first row has been read, so the direction is known.
		declared, directed, change := file.summary().Direction, false, options.Settings
		options.Settings = func(s *rrwd.Settings) error {
			if declared == graphfile.Directed && (i.before.Edges+i.before.Queued == 0 || options.Replace) {
				s.Directed = true
			}
			err := change(s)
			directed = s.Directed
			return err
		}
		return c.Import(ctx, func(yield func(rrwd.Edge, error) bool) {
			mirror := directed && (declared == graphfile.Undirected || declared == graphfile.Symmetric)
			for edge, err := range edges {
				if !yield(edge, err) || err != nil {
					return
				}
				if mirror && edge.Source != edge.Target && !yield(rrwd.Edge{Source: edge.Target, Target: edge.Source, Weight: edge.Weight}, nil) {
					return
				}
			}
			if (directed || !hasSetting(i.settings, "directed")) && file.summary().Direction == graphfile.Mixed {
				yield(rrwd.Edge{}, errors.New("it mixes directed and undirected edges; --set directed=false reads all as undirected"))
			}
		}, options)
	})
}
