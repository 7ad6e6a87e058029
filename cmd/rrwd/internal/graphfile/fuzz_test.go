package graphfile_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

// checkAnswers holds for any question: each of its answers reads the text.
func checkAnswers(t *testing.T, text string, err error) {
	q, asks := errors.AsType[*graphfile.Question](err)
	if !asks || len(text) > 100_000 {
		return
	}
	for _, a := range q.Answers {
		switch r := strings.NewReader(text); a.Kind {
		case "edges":
			_, _, err = readAll(graphfile.Edges, r, a.Options)
		case "baskets":
			_, _, err = readAll(graphfile.Baskets, r, a.Options)
		case "messages":
			_, _, err = readAll(graphfile.Messages, r, a.Options)
		default:
			_, _, err = readAll(graphfile.Labels, r, a.Options)
		}
		require.NoError(t, err, "%+v", a)
	}
}

// checkReading holds for any text: it is refused, or its values are valid and its lines accounted for.
func checkReading[T graphfile.Value](t *testing.T, open opener[T], text string, opts options) {
	reader, err := open(strings.NewReader(text), opts)
	if checkAnswers(t, text, err); err != nil {
		return
	}
	values := 0
	for value, err := range reader.All() {
		if checkAnswers(t, text, err); err != nil || values > len(text) { // Pajek can declare many vertices in a few bytes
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

// FuzzTables reads the command's sample tables as any kind, with the flags that the bits choose.
func FuzzTables(f *testing.F) {
	for kind, name := range []string{"edges", "baskets", "messages", "labels"} {
		archive, err := txtar.ParseFile(filepath.Join("..", "..", "testdata", "tables", name+".txtar"))
		require.NoError(f, err)
		for i := 0; i < len(archive.Files); i += 2 {
			f.Add(string(archive.Files[i].Data), uint8(kind), uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, text string, kind, bits uint8) {
		opts := options{Wide: bits&1 > 0, Matrix: bits&2 > 0, Header: bits&4 > 0}
		if bits&8 > 0 {
			opts.SkipBad = "bad.csv"
		}
		if bits&16 > 0 {
			opts.Split = ","
		}
		if bits&32 > 0 {
			opts.Where = []string{"2>0"}
		}
		switch kind % 4 {
		case 0:
			checkReading(t, graphfile.Edges, text, opts)
		case 1:
			checkReading(t, graphfile.Baskets, text, opts)
		case 2:
			checkReading(t, graphfile.Messages, text, opts)
		default:
			checkReading(t, graphfile.Labels, text, opts)
		}
	})
}
