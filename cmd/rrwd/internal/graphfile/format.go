package graphfile

import (
	"fmt"
	"regexp"
)

// A Format is a kind of file.
type Format string

// The formats that are read. CSV, JSONLines, GraphML and Parquet are also written.
const (
	CSV          Format = "csv" // text with any delimiter
	JSONLines    Format = "jsonl"
	MatrixMarket Format = "mtx"
	GraphML      Format = "graphml"
	GML          Format = "gml"
	Pajek        Format = "pajek"
	GEXF         Format = "gexf"
	NodeLink     Format = "node-link"
	SIF          Format = "sif"
	Excel        Format = "xlsx"
	Parquet      Format = "parquet"
)

var readable = []Format{CSV, JSONLines, MatrixMarket, GraphML, GML, Pajek, GEXF, NodeLink, SIF, Excel, Parquet}

const anyLine = `(?:[^\r\n]*[\r\n])`

// openings tell formats by how their text begins.
var openings = []struct {
	format  Format
	pattern *regexp.Regexp
}{
	{JSONLines, regexp.MustCompile(`^(?:\s*\[\s*(?:[{\["]|-?\d+\s*,)|` + anyLine + `{0,8}\s*\{\s*"\w[^"]*"\s*:|\s*\{\s*"|\s*\[\s*\]\s*$|window\.[\w.]+ *= *\[)`)},
	{MatrixMarket, regexp.MustCompile(`(?i)^\s*%%?MatrixMarket\b`)},
	{GEXF, regexp.MustCompile(`^(?:\s|<[?!][^>]*>|<!--(?s:.*?)-->)*<(?:\w+:)?gexf[\s>]`)},
	{GraphML, regexp.MustCompile(`^\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?graphml[\s>])`)},
	{GML, regexp.MustCompile(`^(?:\s|#` + anyLine + `|[A-Za-z]\w*\s+(?:"[^"]*"|[\d.]+\s))*graph\s*\[`)},
	{Pajek, regexp.MustCompile(`(?i)^(?:(?:\s|[%#]` + anyLine + `)*\*(?:vertices|network)\s|` + anyLine + `{1,8}\*vertices[ \t]+\d+[\d \t]*[\r\n])`)},
}

// binaries would otherwise be reported as text with very odd keys.
var binaries = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"an Excel workbook of the old kind, or one with a password", regexp.MustCompile(`^.{1,4}\x11.{1,3}\x1a.\x00`)},
	{"a zip archive or a workbook", regexp.MustCompile(`^PK\x03\x04`)},
	{"a 7z or RAR archive", regexp.MustCompile(`^(?:7z.{1,2}'\x1c|Rar!\x1a)`)},
	{"an Arrow or Feather file", regexp.MustCompile(`^ARROW1\x00`)},
	{"an SQLite database", regexp.MustCompile(`^SQLite format 3\x00`)},
}

func detectFormat(start string) (Format, error) {
	for _, binary := range binaries {
		if binary.pattern.MatchString(start) {
			return "", fmt.Errorf("the file is %s; unpack it or save it as CSV", binary.name)
		}
	}
	if isNodeLink(start) {
		return NodeLink, nil
	}
	for _, opening := range openings {
		if opening.pattern.MatchString(start) {
			return opening.format, nil
		}
	}
	return CSV, nil
}
