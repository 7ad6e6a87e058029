package graphfile

import (
	"fmt"
	"regexp"
)

// A Format is a kind of file.
type Format string

// The formats that are read. CSV, JSONLines and GraphML are also written.
const (
	CSV          Format = "csv" // text with any delimiter
	JSONLines    Format = "jsonl"
	MatrixMarket Format = "mtx"
	GraphML      Format = "graphml"
	GML          Format = "gml"
	Pajek        Format = "pajek"
)

var readable = []Format{CSV, JSONLines, MatrixMarket, GraphML, GML, Pajek}

const anyLine = `(?:[^\r\n]*[\r\n])`

// openings tell formats by how their text begins.
var openings = []struct {
	format  Format
	pattern *regexp.Regexp
}{
	{JSONLines, regexp.MustCompile(`^(?:\s*\[\s*(?:[{\["]|-?\d+\s*,)|` + anyLine + `{0,8}\s*\{\s*"\w[^"]*"\s*:|\s*\{\s*")`)},
	{MatrixMarket, regexp.MustCompile(`(?i)^\s*%%?MatrixMarket\b`)},
	{GraphML, regexp.MustCompile(`^\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?graphml[\s>])`)},
	{GML, regexp.MustCompile(`^(?:\s|#` + anyLine + `|[A-Za-z]\w*\s+(?:"[^"]*"|[\d.]+\s))*graph\s*\[`)},
	{Pajek, regexp.MustCompile(`(?i)^(?:\s|[%#]` + anyLine + `)*\*(?:vertices|network)\s`)},
}

// binaries would otherwise be reported as text with very odd keys.
var binaries = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"a zip archive or a workbook", regexp.MustCompile(`^PK\x03\x04`)},
	{"compressed with bzip2", regexp.MustCompile(`^BZh\d1AY&SY`)},
	{"compressed with xz", regexp.MustCompile(`^.7zXZ\x00`)},
	{"Parquet", regexp.MustCompile(`^PAR1\x15`)},
}

func detectFormat(start string) (Format, error) {
	for _, binary := range binaries {
		if binary.pattern.MatchString(start) {
			return "", fmt.Errorf("the file is %s; unpack it or save it as CSV", binary.name)
		}
	}
	for _, opening := range openings {
		if opening.pattern.MatchString(start) {
			return opening.format, nil
		}
	}
	return CSV, nil
}
