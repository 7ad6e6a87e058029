package graphfile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

// networkFiles hold, by the file's name, its text and then its edges and direction, or a part of the error.
var networkFiles = map[string][2]string{
	"links.sif": {"g1 binds g2\ng2  binds g3 g4\r\n\ng5\n", "g1-g2:1 g2-g3:1 g2-g4:1 g5-g5:0 "},
	"tabs.SIF":  {"lone gene\nNew York\tnear to\t#b\t\n", "lone gene-lone gene:0 New York-#b:1 "},
	"short.sif": {"a b\n", "line 1: [\"a\" \"b\"] has an interaction but no target"},
	"pair.gexf": {`<?xml version="1.0"?><gexf xmlns="http://gexf.net/1.3"><graph><nodes><node id="a"/><node id="b"/></nodes><edges><edge source="a" target="b" weight="2"/></edges></graph></gexf>`, "a-b:2 undirected"},
	"gephi.gexf": {`<!-- <old> --><gexf><graph defaultedgetype="directed"><attributes class="edge"><attribute id="0" title="Weight"><default>3</default></attribute></attributes>
		<nodes><node id="0" label="A"><nodes><node id="1" label="B"/></nodes></node><node id="2"/></nodes><edges><edge source="0" target="1" type="mutual"/>
		<edge source="1" target="2"><attvalues><attvalue for="0" value="4"/></attvalues></edge></edges></graph></gexf>`, "A-B:3 B-A:3 B-2:4 directed"},
	"dynamic.gexf": {`<gexf><graph><edges><edge source="a" target="b"><attvalues><attvalue for="weight" value="1" end="5"/><attvalue for="weight" value="2" start="5"/>
		</attvalues></edge></edges></graph></gexf>`, "changes over time"},

	"node-link.json": {"{\n \"nodes\": [{\"id\":\"a\"},{\"id\":\"b\"}],\n \"links\": [{\"source\":\"a\",\"target\":\"b\",\"value\":2}]\n}", "a-b:2 "},
	"networkx.json":  {`{"directed": true, "edges": [{"source": 1, "target": [0, 1], "weight": null}], "graph": {"name": "g"}, "nodes": [{"id": [0,1]}, {"id": 1}, {"id": 0, "name": "x"}]}`, "1-[0,1]:1 0-0:0 directed"},
	"indexes.json":   {`{"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 1, "target": 0}, {"source": {"index": 0}, "target": "b"}]}`, "b-a:1 a-b:1 "},
	"old.json":       {`{"links": [{"source": 1, "target": 0}], "nodes": [{"id": "a"}, {"id": "b"}]}`, "b-a:1 "},
	"web.cyjs":       {`{"data": {}, "elements": {"nodes": [{"data": {"id": "a"}, "position": {"x": 1}}], "edges": [{"data": {"source": "a", "target": "b", "weight": 2}}]}}`, "a-b:2 "},
	"late.json":      {`{"nodes": ["a", "b"], "links": [{"source": "a", "target": "b"}], "directed": true}`, "comes after the links"},
	"no-end.json":    {`{"nodes": ["a"], "links": [{"source": "a"}]}`, "link 1: an edge lacks"},
	"cut.json":       {`{"nodes": ["a", "b"], "links": [{"source": "a", "target": "b"}`, "EOF"},
	"lines.jsonl":    {`{"source": "a", "target": "b", "nodes": [1]}` + "\n" + `{"source": "b", "target": "c"}`, "a-b:1 b-c:1 "},

	"peredge.graphml": {`<graphml><key id="d1" for="edge" attr.name="count"/><key id="d0" for="edge" attr.name="weight"/><graph edgedefault="undirected">
		<edge source="c" target="b"><data key="d1">70</data></edge><edge source="a" target="b"><data key="d0">2</data><data key="d1">50</data></edge></graph></graphml>`, "c-b:1 a-b:2 undirected"},
	"peredge.gml": {"graph [ edge [ source 1 target 2 weight 2 count 50 ] edge [ source 3 target 2 count 70 ] ]", "1-2:2 3-2:1 undirected"},
	"later.gml":   {"graph [ edge [ source 3 target 2 count 70 ] edge [ source 1 target 2 weight 2 ] ]", `say --weight "weight" or --weight "count"`},
	"peredge.txt": {"a b {'weight': 2, 'count': 50}\nc b {'count': 70}\n", "a-b:2 c-b:1 "},
	"lead0.gml":   {`graph [ node [ id 01 ] node [ id "02" ] node [ id 0 ] edge [ source +1 target "02" ] edge [ source 00 target 1 ] ]`, "1-02:1 0-1:1 undirected"},
	"escaped.net": {"*Vertices 2\n1 \"a &#34;q&#34; b\"\n2 \"x&y &lt; back\\slash\"\n*Edges\n1 2 1.234\n", `a "q" b-x&y &lt; back\slash:1.234 undirected`},
	"twomode.net": {"*Vertices 4 2\n1 a\n2 b\n3 x\n4 y\n*Matrix\n1 0\n1 1\n", "a-x:1 b-x:1 b-y:1 undirected"},
	"titled.net":  {"Monks of 1968\n\n*Vertices 2\n*Arcslist\n1 2\n", "1-2:1 directed"},
	"u32.mtx":     {"%%MatrixMarket matrix coordinate unsigned-integer symmetric\n%\n2 2 1\n2 1 3\n", "2-1:3 symmetric"},
}

func TestNetworkFiles(t *testing.T) {
	for name, c := range networkFiles {
		edges, summary, err := readFiles(t, graphfile.Edges, options{}, saved(t, name, c[0]))
		if err != nil {
			assert.ErrorContains(t, err, c[1], name)
			continue
		}
		assert.Equal(t, c[1], listed(edges)+" "+string(summary.Direction), name)
		requireAddsUp(t, summary, len(edges))
	}
}

func FuzzSIF(f *testing.F) {
	f.Add(networkFiles["links.sif"][0])
	f.Fuzz(func(t *testing.T, text string) {
		checkReading(t, graphfile.Edges, text, options{Format: graphfile.SIF})
	})
}
