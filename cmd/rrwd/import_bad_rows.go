package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/rrwd/rrwd/cmd/rrwd/internal/graphfile"
)

const badRowsHeader = "line,problem,row\n"

// recordBadRows starts the file that --skip-bad names. It replaces only an earlier file of its own,
// since a slip could make the name that of the input.
func (i *importer) recordBadRows() (finish func() error, _ error) {
	path := i.file.SkipBad
	if path == "" {
		return func() error { return nil }, nil
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 && !startsWith(path, badRowsHeader) {
		return nil, usagef("--skip-bad would overwrite %s, which is not a file of bad rows", path)
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(file, badRowsHeader); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	rows := csv.NewWriter(file)
	i.file.OnBadRow = func(line int, problem error, cells []string) error {
		record := []string{strconv.Itoa(line), problem.Error()}
		for _, cell := range cells {
			record = append(record, graphfile.GuardFormula(cell))
		}
		// Each row is written at once, so that a full disk stops the import before it commits.
		if err := rows.WriteAll([][]string{record}); err != nil {
			return fmt.Errorf("--skip-bad: %w", err)
		}
		return nil
	}
	return file.Close, nil
}

func startsWith(path, line string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := bufio.NewReader(file).Peek(len(line))
	return string(start) == line
}
