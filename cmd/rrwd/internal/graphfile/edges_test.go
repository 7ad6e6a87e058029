package graphfile_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

type options = graphfile.Options

func edge(source, target string, weight float64) rrwd.Edge {
	return rrwd.Edge{Source: source, Target: target, Weight: weight}
}

func edges(e ...rrwd.Edge) []rrwd.Edge { return e }

// spellings all hold the edges a-b:1.5 and b-c:2.
var spellings = map[string]string{
	"clean":              "source,target,weight\na,b,1.5\nb,c,2\n",
	"no header":          "a,b,1.5\nb,c,2",
	"CRLF":               "source,target,weight\r\na,b,1.5\r\nb,c,2\r\n",
	"CR":                 "source,target,weight\ra,b,1.5\rb,c,2\r",
	"byte-order mark":    "\ufeffsource,target,weight\na,b,1.5\nb,c,2\n",
	"semicolons":         "Source;Target;Weight\na;b;1,5\nb;c;2\n",
	"bare semicolons":    "a;b;1,5\nb;c;2,0\n",
	"Excel's hint":       "sep=;\nsource;target;weight\na;b;1,5\nb;c;2\n",
	"tabs":               "a\tb\t1.5\nb\tc\t2\n",
	"spaces":             "  a   b \t1.5\nb c 2  \n",
	"spaces and commas":  "a b 1,5\nb c 2,0\n",
	"pipes":              "from | to | score\na | b | 1.5\nb | c | 2\n",
	"double colons":      "a::b::1.5\nb::c::2\n",
	"quotes and padding": "\"source\", \"target\", \"weight\"\n\"a\" , b,\"1.5\"\n b ,\"c\", 2\n",
	"other order":        ",WEIGHT,note,Target ID,source_id\n0,1.5,x,b,a\n1,2,y,c,b\n",
	"unusual names":      "left,right,weight\na,b,1.5\nb,c,2\n",
	"title":              "Links from source to target\n\"Q1\" figures, final\n\nsource,target,weight\na,b,1.5\nb,c,2\n",
	"title, no header":   "Links,,\na,b,1.5\nb,c,2\n",
	"empty rows":         "\n,,\nsource,target,weight\na,b,1.5\n\n , ,\nb,c,2,,\n\n",
	"comments":           "# graph [draft]\n%-----\na,b,1.5\n#note\n# a,c,9\nb,c,2\n",
	"commented header":   "# made today\n# weight source target\n1.5 a b\n2 b c\n",
	"joined files":       "source,target,weight\na,b,1.5\nsource,target,weight\nb,c,2\n",
	"joined with marks":  "\ufeff\"source\",target,weight\na,b,1.5\n\ufeff\"source\",target,weight\nb,c,2\n",
	"joined, no header":  "\ufeffa,b,1.5\n\ufeffb,c,2\n",
	"provenance":         "gene1,gene2,score,source\na,b,1.5,x\nb,c,2,x\n",
	"provenance, from":   "from,to,weight,source\na,b,1.5,x\nb,c,2,x\n",
	"unmatched names":    "x,to,src,weight\nx,b,a,1.5\ny,c,b,2\n",
	"number before id":   "x,user2_id,user1_id,weight\nx,b,a,1.5\ny,c,b,2\n",
	"letter before id":   "x,item_b_id,item_a_id,weight\nx,b,a,1.5\ny,c,b,2\n",
	"number after id":    "x,user_id_2,user_id_1,weight\nx,b,a,1.5\ny,c,b,2\n",
	"networkx":           "a b {'colour': 'red', 'weight': 1.5}\nb c {'weight': np.float64(2.0)}\n",
	"JSON Lines":         "// links\n" + `{"source":"a","target":"b","weight":1.5,"x":{"y":[1]}}` + "\n\n" + `{ "weight": "2", "target": "\u0063", "source": "b" }`,
	"GraphML": `<?xml version="1.0" encoding="ISO-8859-1"?><graphml><key id="d0" for="edge" attr.name="weight"><default>2</default></key>
		<graph><edge source="a" target="b"><data key="d0"> 1.5 </data></edge><node id="a"/><node id="b"/><edge source="b" target="c"/></graph></graphml>`,
	"GML": `Creator "x" graph [ node [ id 1 label "a" graphics [ x 1 ] ] node [ id 2 label "&#98;" ] # note
		node [id 3 label "c"] edge [ source 1 target 2 value 1.5 ] edge [ source 2 target 3 value 2 ] ]`,
	"Pajek":        "% note\n*Network n\n*Vertices 3\n1 \"a\" 0.1 0.2\n2 b\n3 \"c\"\n*Arcs\n*Edges\n1 2 1.5 c Blue\n2 3 2\n",
	"Pajek matrix": "*vertices 3\n1 a\n2 b\n3 c\n*matrix\n0 1.5 0\n0 0 2\n0 0 0\n",
}

func TestSpellingsGiveTheSameEdges(t *testing.T) {
	for name, text := range spellings {
		t.Run(name, func(t *testing.T) {
			utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.TrimPrefix(text, "\ufeff"))
			require.NoError(t, err)
			for _, packed := range []string{text, gzipped(t, text), utf16} {
				got, _ := mustRead(t, graphfile.Edges, packed, options{})
				assert.Equal(t, edges(edge("a", "b", 1.5), edge("b", "c", 2)), got)
			}
		})
	}
}

var edgeCases = []struct {
	name, text string
	opts       options
	want       []rrwd.Edge
}{
	{"empty file", "", options{}, nil},
	{"header alone", "source,target\n", options{}, nil},
	{"no weights", "a,b\nb,c\n", options{}, edges(edge("a", "b", 1), edge("b", "c", 1))},
	{"some weights", "a b\nb c 2\nc d\n", options{}, edges(edge("a", "b", 1), edge("b", "c", 2), edge("c", "d", 1))},
	{"marks in keys", "#flood,#dam,2\n\"High street\",c#,1\n##ing,%,3", options{}, edges(edge("#flood", "#dam", 2), edge("High street", "c#", 1), edge("##ing", "%", 3))},
	{"leading zeros", "007,7\n", options{}, edges(edge("007", "7", 1))},
	{"large ids", `{"source":9007199254740992,"target":9007199254740993}`, options{}, edges(edge("9007199254740992", "9007199254740993", 1))},
	{"spaces in keys", "New York,Los Angeles\nSan Jose,El Paso\n", options{}, edges(edge("New York", "Los Angeles", 1), edge("San Jose", "El Paso", 1))},
	{"a space among tabs", "title\n4\t5\n5 6\n", options{Delimiter: "tab", Skip: 1}, edges(edge("4", "5", 1), edge("5", "6", 1))},
	{"line ends in quotes", "\"a\r\n\nb\",\"\"\"c\"\"\"\n", options{}, edges(edge("a\r\n\nb", `"c"`, 1))},
	{"keys like paired names", "node1,node2,0.5\nnode3,node4,2\n", options{}, edges(edge("node1", "node2", 0.5), edge("node3", "node4", 2))},
	{"keys like a header", "from,to,3\nto,be,2\n", options{}, edges(edge("from", "to", 3), edge("to", "be", 2))},
	{"words above numbers", "u,v\n1,2\n", options{}, edges(edge("1", "2", 1))},
	{"decimals settled later", "a;b;1.234\nb;c;2,5\n", options{}, edges(edge("a", "b", 1234), edge("b", "c", 2.5))},
	{"three decimals", "a,b,1.234\n", options{}, edges(edge("a", "b", 1.234))},
	{"thousands", "a,b,\"1,234.5\"\nb,c,12 000\n", options{}, edges(edge("a", "b", 1234.5), edge("b", "c", 12000))},
	{"--decimal", "a;b;1,234\n", options{Decimal: ","}, edges(edge("a", "b", 1.234))},
	{"--no-header", "node1,node2\nnode2,node3\n", options{NoHeader: true}, edges(edge("node1", "node2", 1), edge("node2", "node3", 1))},
	{"--header", "p,q\na,b\n", options{Header: true}, edges(edge("a", "b", 1))},
	{"a number as a name", "target,source,0\na,b,2\n", options{Header: true, Weight: "3"}, edges(edge("b", "a", 2))},
	{"--delimiter", "a->b\n", options{Delimiter: "->"}, edges(edge("a", "b", 1))},
	{"--format", "<!--,b\n", options{Format: graphfile.CSV}, edges(edge("<!--", "b", 1))},
	{"columns by name", "N,P,Q\n3,a,b\n", options{Source: "q", Target: "P", Weight: "n"}, edges(edge("b", "a", 3))},
	{"columns by number", "3,a,b\n", options{Source: "2", Target: "3", Weight: "1"}, edges(edge("a", "b", 3))},
	{"--weight none", "a,b,x\n", options{Weight: graphfile.NoColumn}, edges(edge("a", "b", 1))},
	{"--weight in networkx", "a b {'weight': 1, 'flow': 4}\n", options{Weight: "flow"}, edges(edge("a", "b", 4))},
	{"Matrix Market", "%%MatrixMarket matrix coordinate real general\n%note\n3 3 2\n1 2 0.5\n03 1 2\n", options{}, edges(edge("1", "2", 0.5), edge("3", "1", 2))},
	{"banner from a web page", "%%MatrixMarket\u00a0matrix coordinate pattern general\n2 2 1\n1 2", options{}, edges(edge("1", "2", 1))},
	{"Pajek lists", "*Vertices 4\n*Edgeslist\n1 2 3\n", options{}, edges(edge("1", "2", 1), edge("1", "3", 1), edge("4", "4", 0))},
	{"--key id", `graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]`, options{Key: "id"}, edges(edge("1", "1", 0), edge("2", "2", 0))},
	{"--key", `<graphml><graph><node id="1"><data key="label">a</data></node></graph></graphml>`, options{Key: "label"}, edges(edge("a", "a", 0))},
}

func TestEdges(t *testing.T) {
	for _, c := range edgeCases {
		t.Run(c.name, func(t *testing.T) {
			got, _ := mustRead(t, graphfile.Edges, c.text, c.opts)
			assert.Equal(t, c.want, got)
		})
	}
}

func TestSummaryAccountsForEveryLine(t *testing.T) {
	text := "Report\n\nid,To,From,Weight\n1,b,a,2\n1,b,a,\n,,,\n# note\n2,a,a,1\n3,,\"x\ny\",\n"
	got, summary := mustRead(t, graphfile.Edges, text, options{})
	assert.Equal(t, edges(edge("a", "b", 2), edge("a", "b", 1), edge("a", "a", 1), edge("x\ny", "x\ny", 0)), got)
	assert.Equal(t, graphfile.Summary{
		Format: graphfile.CSV, Delimiter: ",", Header: true, Unused: []string{"id"},
		Columns: []graphfile.Column{{Role: "source", Name: "From", Number: 3}, {Role: "target", Name: "To", Number: 2}, {Role: "weight", Name: "Weight", Number: 4}},
		Lines:   10, Rows: 4, Empty: 2, Skipped: 3, Continued: 1, Values: 4, Vertices: 1, Unweighted: 1,
	}, summary)
}

func TestDirection(t *testing.T) {
	for text, want := range map[string]graphfile.Direction{
		"a,b\n":                   "",
		"% sym positive\n1 2\n":   graphfile.Undirected,
		"% asym positive\n1 2\n":  graphfile.Directed,
		"from,to,type\na,b,likes": "",
		"Source,Target,Type\na,b,Directed\nb,c,Undirected":                                 graphfile.Mixed,
		"%%MatrixMarket matrix coordinate pattern symmetric\n2 2 1\n2 1":                   graphfile.Symmetric,
		"*Vertices 2\n*Arcs\n1 2\n*Edges\n":                                                graphfile.Directed,
		"graph [ directed 1 ]":                                                             graphfile.Directed,
		`<graphml><graph><edge source="a" target="b" directed="false"/></graph></graphml>`: graphfile.Undirected,
	} {
		_, summary := mustRead(t, graphfile.Edges, text, options{})
		assert.Equal(t, want, summary.Direction, text)
	}
}

func TestWeightThatJSONLinesNamesLate(t *testing.T) {
	text := strings.Repeat(`{"from":1,"to":2}`+"\n", 500) + `{"from":1,"to":3,"weight":7}`
	got, summary := mustRead(t, graphfile.Edges, text, options{})
	assert.Equal(t, edge("1", "3", 7), got[500])
	assert.Equal(t, 500, summary.Unweighted)
}

// The rows have an odd length, so a block boundary falls inside a CRLF.
func TestLinesAcrossBlocks(t *testing.T) {
	const rows = 300_000
	got, summary := mustRead(t, graphfile.Edges, strings.Repeat("a,b\r\n", rows), options{})
	assert.Len(t, got, rows)
	assert.Equal(t, rows, summary.Lines)
}

func TestBrokenInputIsNotTakenForItsEnd(t *testing.T) {
	for _, text := range []string{spellings["clean"], spellings["JSON Lines"], spellings["GraphML"], spellings["GML"], spellings["Pajek"]} {
		packed := gzipped(t, text)
		_, _, err := readAll(graphfile.Edges, strings.NewReader(packed[:len(packed)-4]), options{})
		require.ErrorContains(t, err, "unexpected EOF")

		broken := errors.New("broken pipe")
		_, _, err = readAll(graphfile.Edges, io.MultiReader(strings.NewReader(text), iotest.ErrReader(broken)), options{})
		require.ErrorIs(t, err, broken)
	}
}

func TestReaderStopsEarlyAndReadsOnce(t *testing.T) {
	reader, err := graphfile.Edges(strings.NewReader("a,b\nb,c\n"), options{})
	require.NoError(t, err)
	for _, err := range reader.All() {
		require.NoError(t, err)
		break
	}
	assert.Equal(t, 1, reader.Summary().Rows)
	var errs []error
	for _, err := range reader.All() {
		errs = append(errs, err)
	}
	assert.EqualError(t, errors.Join(errs...), "the file has been read already")
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	require.NoError(t, errors.Join(err, w.Close()))
	return packed.String()
}
