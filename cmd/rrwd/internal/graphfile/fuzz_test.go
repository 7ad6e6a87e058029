package graphfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

// checkReading holds for any text: it is refused, or its values are valid and its lines accounted for.
func checkReading[T graphfile.Value](t *testing.T, open opener[T], text string, opts options) {
	reader, err := open(strings.NewReader(text), opts)
	if err != nil {
		return
	}
	values := 0
	for value, err := range reader.All() {
		if err != nil || values > len(text) { // Pajek can declare many vertices in a few bytes
			return
		}
		require.NoError(t, value.Validate())
		values++
	}
	requireAddsUp(t, reader.Summary(), values)
}

// fuzzEdges seeds one format's parser with the other tests' files of that format.
func fuzzEdges(f *testing.F, format graphfile.Format) {
	add := func(text string) {
		if _, summary, _ := readAll(graphfile.Edges, strings.NewReader(text), options{}); summary.Format == format {
			f.Add(text)
		}
	}
	for _, text := range spellings {
		add(text)
	}
	for _, c := range edgeCases {
		add(c.text)
	}
	for _, c := range networkFiles {
		add(c[0])
	}
	for _, c := range edgeRefusals {
		add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) { checkReading(t, graphfile.Edges, text, options{Format: format}) })
}

func FuzzDelimited(f *testing.F)    { fuzzEdges(f, graphfile.CSV) }
func FuzzJSONLines(f *testing.F)    { fuzzEdges(f, graphfile.JSONLines) }
func FuzzMatrixMarket(f *testing.F) { fuzzEdges(f, graphfile.MatrixMarket) }
func FuzzGraphML(f *testing.F)      { fuzzEdges(f, graphfile.GraphML) }
func FuzzGML(f *testing.F)          { fuzzEdges(f, graphfile.GML) }
func FuzzGEXF(f *testing.F)         { fuzzEdges(f, graphfile.GEXF) }
func FuzzNodeLink(f *testing.F)     { fuzzEdges(f, graphfile.NodeLink) }
func FuzzPajek(f *testing.F)        { fuzzEdges(f, graphfile.Pajek) }

func FuzzBaskets(f *testing.F) {
	for _, text := range basketSpellings {
		f.Add(text, false)
	}
	for _, c := range basketRefusals {
		f.Add(c.text, c.opts.Wide)
	}
	f.Fuzz(func(t *testing.T, text string, wide bool) {
		checkReading(t, graphfile.Baskets, text, options{Wide: wide})
	})
}
