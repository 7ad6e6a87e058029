package graphfile_test

import (
	"io"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

type opener[T graphfile.Value] func(io.Reader, graphfile.Options) (*graphfile.Reader[T], error)

func readAll[T graphfile.Value](open opener[T], r io.Reader, opts graphfile.Options) (values []T, _ graphfile.Summary, _ error) {
	reader, err := open(r, opts)
	if err != nil {
		return nil, graphfile.Summary{}, err
	}
	for value, err := range reader.All() {
		if err != nil {
			return values, reader.Summary(), err
		}
		values = append(values, value)
	}
	return values, reader.Summary(), nil
}

func mustRead[T graphfile.Value](t require.TestingT, open opener[T], text string, opts graphfile.Options) ([]T, graphfile.Summary) {
	values, summary, err := readAll(open, strings.NewReader(text), opts)
	require.NoError(t, err)
	requireAddsUp(t, summary, len(values))
	return values, summary
}

func requireAddsUp(t require.TestingT, s graphfile.Summary, values int) {
	require.Equal(t, values, s.Values)
	if s.Format != graphfile.GraphML && s.Format != graphfile.GML && s.Format != graphfile.GEXF && s.Format != graphfile.NodeLink {
		require.Equal(t, s.Lines, s.Rows+s.Empty+s.Skipped+s.Continued, "%+v", s)
	}
}
