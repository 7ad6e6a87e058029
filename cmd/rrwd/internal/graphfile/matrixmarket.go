package graphfile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var matrixBanner = regexp.MustCompile(`^%%?matrixmarket matrix coordinate (real|double|(?:unsigned-)?integer|pattern) (general|symmetric)$`)

// numbered is the dialect of formats that give vertices by number.
var numbered = delimited{delimiter: spaces, keysAreNumbers: true}

// parseMatrixMarket reads a sparse adjacency matrix. Keys are the row numbers.
func parseMatrixMarket(sink edgeSink) error {
	in := sink.in
	banner, err := in.line()
	for ; err == nil && trimRight(banner) == ""; banner, err = in.line() {
		in.Empty++
	}
	if err != nil && !isEnd(err) {
		return err
	}
	in.Skipped++
	kind := matrixBanner.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(banner), " ")))
	if kind == nil {
		return fmt.Errorf("%.80q is not the banner of a coordinate matrix that is real, integer or pattern, and general or symmetric", banner)
	}
	if in.Direction = Directed; kind[2] == "symmetric" {
		in.Direction = Symmetric
	}
	width := 3
	if kind[1] == "pattern" {
		width = 2
	}
	vertices, entries, err := readMatrixSize(in)
	if err != nil {
		return err
	}
	weights := newWeights(in, sink.opts, nil)
	err = eachRow(in, numbered, func(cells []string) error {
		if len(cells) != width {
			return fmt.Errorf("the entry %.40q should have %d numbers", cells, width)
		}
		source, sourceErr := vertexNumber(cells[0], vertices)
		target, targetErr := vertexNumber(cells[1], vertices)
		weight, weightErr := weights.parseUnnamed(cellAt(cells, 2))
		if err := cmp.Or(sourceErr, targetErr, weightErr); err != nil {
			return err
		}
		return sink.edge(source, target, weight)
	})
	if err == nil && in.Rows != entries {
		return fmt.Errorf("the matrix has %d entries, and its size line promised %d", in.Rows, entries)
	}
	return err
}

func readMatrixSize(in *input) (vertices, entries int, err error) {
	cells, err := numbered.read(in, nil)
	if isEnd(err) {
		return 0, 0, errors.New("the matrix has no size line")
	} else if err != nil {
		return 0, 0, err
	}
	in.notData()
	var columns int
	if _, err := fmt.Sscanf(strings.Join(cells, " ")+"\n", "%d %d %d\n", &vertices, &columns, &entries); err != nil {
		return 0, 0, fmt.Errorf("the size line %.40q should give rows, columns and entries", cells)
	}
	if vertices != columns {
		return 0, 0, fmt.Errorf("a matrix of %d rows and %d columns is not an adjacency matrix", vertices, columns)
	}
	return vertices, entries, nil
}

// vertexNumber returns a number from 1 to count in its plain spelling.
func vertexNumber(cell string, count int) (string, error) {
	if number, err := strconv.Atoi(cell); err != nil || number < 1 || number > count {
		return "", fmt.Errorf("vertex %.40q is not a number from 1 to %d", cell, count)
	}
	return strings.TrimLeft(cell, "+0"), nil
}
