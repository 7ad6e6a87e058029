package graphfile_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

type refusal struct {
	text string
	opts options
	want string // a regular expression
}

const matrix = "%%MatrixMarket matrix coordinate real general\n"

var edgeRefusals = []refusal{
	{"a,b,1\nb,c,NaN", options{}, `^line 2: .*weight NaN`},
	{"a,b,1\nb,c,-1", options{}, `^line 2: .*weight -1`},
	{"a,b,1e999", options{}, `^line 1: .*weight \+Inf`},
	{"a,b,1\nb,c,n/a", options{}, `^line 2: weight "n/a" is not a number.*--weight`},
	{"a,b\nb,\xe9", options{}, `^line 2: .*"\\xe9" is not UTF-8`},
	{"\ufeffa,b\nb,\xe9", options{}, `^line 2: .*not UTF-8`},
	{"a,b\nb,c\x00", options{}, `^line 2: .*NUL`},
	{"a,b\nb," + strings.Repeat("c", 4000), options{}, `^line 2: .*4000 bytes`},
	{"a;b;1.234\nb;c;2", options{}, `^line 1: weight "1.234".*--decimal`},
	{"a\tb\t1,234", options{}, `^line 1: weight "1,234".*--decimal`},
	{"a;b;1,5\nb;c;2.5", options{}, `^line 2: weight "2.5".*--decimal`},
	{"source,target,weight\na,b,1,5", options{}, `^line 2: .*more than the table's 3 columns`},
	{"source,target\na,b\nend", options{}, `^line 3: .*no column 2 for the target`},
	{"source,target,weight\na,b,1\nTotal,,1", options{}, `^line 3: "Total" has the weight "1" but no target`},
	{"a,b\n\"b,c\nc,d", options{}, `^line 2: a quote is opened and never closed`},
	{"a,b\nb,c\n\"c\"d,e", options{}, `^line 3: "d" follows the quoted cell "c"`},
	{"node1,node2\nnode2,node3", options{}, `^line 1: "node1,node2".*--no-header`},
	{"go,to\nfrom,to\nto,be", options{}, `^line 2: "from,to".*--no-header`},
	{"a,b,1\nsource,target,weight\nb,c,2", options{}, `^line 2: .*could be the header or data`},
	{"user1,user2,0\nuser17,user42,3", options{}, `^line 1: "user1,user2,0".*is a number.*--header`},
	{"from,to,2023\na,b,1", options{}, `^line 1: "from,to,2023".*is a number.*--header`},
	{"node1,node2\nnode3,node4", options{}, `^line 1: "node1,node2" could be the header or data`},
	{"source,target,0\na,b,1", options{}, `^line 1: "source,target,0".*is a number.*--header`},
	{"graph [ edge [ source 1 target 2 ]\ndirected 1 ]", options{}, `directed 1 comes after`},
	{"p,q,r\na,b,1", options{}, `^line 1: no column is known.*--source`},
	{"id,p,q,weight\nx,a,b,1", options{}, `^line 1: no column is known.*--source and --target`},
	{"source,target,weight,weight\na,b,1,2", options{}, `"weight" and "weight" could both be.*--weight`},
	{"1 2 1247658439", options{}, `look like times; say --weight 3 or --weight none`},
	{"source,target\na,b", options{Weight: "n"}, `--weight "n": the columns are \["source" "target"\]`},
	{"a,b", options{Source: "p"}, `--source "p": the file has no header`},
	{"a,b", options{Source: "3"}, `--source 3: .*from 1 to 2`},
	{"a,b", options{Source: "1", Target: "1"}, `--source and --target are the same column`},
	{"% bip unweighted\n1 1", options{}, `--as baskets`},
	{"PK\x03\x04", options{}, `zip archive or a workbook`},
	{"a,b", options{Skip: 2}, `--skip`},
	{"", options{Format: "xls"}, `--format "xls"`},
	{"", options{Header: true, NoHeader: true}, `contradict`},
	{"", options{Decimal: ";"}, `--decimal`},
	{"", options{Delimiter: `"`}, `--delimiter`},
	{"graph [ ]", options{Wide: true}, `are for tables`},

	{`[{"source":1,"target":2},3]`, options{}, `^record 2: .*not a JSON object`},
	{`[{"source":1,"target":2},`, options{}, `^record 2: .*breaks off`},
	{`{"source":1,"target":2}` + "\n" + `{"source":1}`, options{}, `^line 2: the object has no "target"`},
	{`{"source":1,"target":2}` + "\n" + `{"source":1,"target":2`, options{}, `^line 2: .*EOF`},
	{`{"source":1,"target":2}{"source":3,"target":4}`, options{}, `^line 1: .*follows the object`},
	{`{"source":[1],"target":2}`, options{}, `^line 1: "source" must be a string`},
	{`{"source":1,"target":2,"target":3}`, options{}, `^line 1: .*duplicate`},
	{`{"source":1,"target":"\ud800"}`, options{}, `^line 1: .*surrogate`},
	{"{\"source\":1,\"target\":\"\xe9\"}", options{}, `^line 1: .*invalid UTF-8`},

	{matrix + "2 2 2\n1 2 1", options{}, `has 1 entries, and its size line promised 2`},
	{matrix + "2 2 1\n1 3 1", options{}, `^line 3: vertex "3" is not a number from 1 to 2`},
	{matrix + "2 3 1\n1 2 1", options{}, `^line 2: .*not an adjacency matrix`},
	{"%%MatrixMarket matrix array real general\n1 1\n1", options{}, `^line 1: .*not the banner`},

	{"<?xml version=\"1.0\"?>\n<gexf/>", options{}, `^line 2: the XML document is <gexf>`},
	{"<graphml><graph>\n<node id=\"a\"/>", options{}, `^line 2: .*unexpected EOF`},
	{"<graphml><graph>\n<node id=\"\xe9\"/>", options{}, `^line 2: .*invalid UTF-8`},
	{"<graphml><graph>\n<hyperedge/>", options{}, `^line 2: a hyperedge`},
	{"<graphml><graph>\n<edge source=\"a\"/>", options{}, `^line 2: an edge lacks`},
	{`<graphml><graph><edge source="a" target="b"/></graph></graphml>`, options{Weight: "n"}, `no edge has that attribute`},

	{"graph [\nnode [ id 1 label \"a\" ]\nnode [ id 2 label \"a\" ] ]", options{}, `^line 3: two nodes are called "a".*--key id`},
	{"graph [\nnode [ id 1 ]\nnode [ id 1 ] ]", options{}, `^line 3: two nodes have the id "1"`},
	{"graph [ node [ id 1 label \"a\" ]\nedge [ source 1 target 2 ]\n]", options{}, `^line 2: no node has the id "2"`},
	{"graph [\nnode [ id 1 ]", options{}, `^line 2: the file ends inside graph`},
	{"graph [ node [ id 1 ] ]", options{Key: "title"}, `node "1" has no "title"`},

	{"*Vertices 2\n*Edges\n1 3", options{}, `^line 3: vertex "3"`},
	{"*Vertices 2\n1 \"2\"", options{}, `two nodes are called "2"`},
	{"*Vertices 2\n*Partition p", options{}, `^line 2: the section "\*Partition"`},
	{"*Vertices 99999999999\n", options{}, `^line 1: .*limit`},
}

func assertRefusals[T graphfile.Value](t *testing.T, open opener[T], refusals []refusal) {
	t.Helper()
	for _, c := range refusals {
		_, _, err := readAll(open, strings.NewReader(c.text), c.opts)
		if assert.Error(t, err, "%.80q", c.text) {
			assert.Regexp(t, c.want, err.Error())
		}
	}
}

func TestEdgeRefusals(t *testing.T) { assertRefusals(t, graphfile.Edges, edgeRefusals) }

func TestInvalidValuesKeepTheirCause(t *testing.T) {
	_, _, err := readAll(graphfile.Edges, strings.NewReader("a,b,-1"), options{})
	require.ErrorIs(t, err, rrwd.ErrInvalid)
}

// endless repeats its text for ever, so only a limit can end the reading.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), max(1, len(p)/len(e)))), nil
}

func TestLimits(t *testing.T) {
	const tooLong, tooDeep = "longer than the limit", "deeper than the limit"
	for _, c := range []struct{ start, repeated, want string }{
		{"a,b\n", "x", "line 2: the line is " + tooLong},
		{"a,b\n\"", strings.Repeat("x", 99) + "\n", tooLong},
		{`{"source":1,"target":2,"x":` + strings.Repeat("[", 100), "\n", tooDeep},
		{"<graphml>", "<a>", tooDeep},
		{"<graphml>", "x", tooLong},
		{"<graphml><data>", "xxxxxxxxxxxxxxxxxxxxxxxx<a/>", tooLong},
		{"graph [\n", "a [\n", tooDeep},
	} {
		_, _, err := readAll(graphfile.Edges, io.MultiReader(strings.NewReader(c.start), endless(c.repeated)), options{})
		assert.ErrorContains(t, err, c.want, c.start)
	}
}
