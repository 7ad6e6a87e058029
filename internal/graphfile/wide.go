package graphfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/rrwd/rrwd"
)

const fileHashBytes = 8

func openWideBaskets(in *input, opts Options) (basketParser, error) {
	if in.Format != CSV {
		return nil, fmt.Errorf("--wide reads delimited text, and this is %s", in.Format)
	}
	s := bestSample(in, opts, sample.splitRows)
	if title := s.rowsAboveGap(); title != nil && !opts.Header && !opts.NoHeader {
		in.row = title[0].first
		return nil, fmt.Errorf("%.60q could be a title or a basket; say --skip %d or --no-header", title[0].cells[0], title[len(title)-1].last)
	}
	in.Header = len(s.rows) > 0 && (opts.Header || !opts.NoHeader && s.startsWithItemNumbers())
	if in.Header {
		if err := s.skipThrough(in, s.rows[0].last); err != nil {
			return nil, err
		}
	}
	return func(emit func(rrwd.BasketItem) error) error {
		return withFileHash(in, func(hash string) error {
			return eachRow(in, s.delimited, func(items []string) error {
				basket := hash + ":" + strconv.Itoa(in.row)
				for _, item := range items {
					if item == "" { // spreadsheets pad short rows
						continue
					}
					if err := emit(rrwd.BasketItem{Basket: basket, Item: item}); err != nil {
						return err
					}
				}
				return nil
			})
		})
	}, nil
}

// splitRows scores a delimiter for rows of any length. Names of items are full
// of spaces, which therefore count for little.
func (s sample) splitRows() (score int) {
	for _, row := range s.rows {
		if len(row.cells) > 1 {
			score += 10
		}
	}
	if s.delimiter == spaces {
		return score / 20
	}
	return score
}

// rowsAboveGap returns the leading rows of one cell if they alone are set off
// from the rest, as a title is.
func (s sample) rowsAboveGap() (title []sampleRow) {
	for i := 1; i < len(s.rows); i++ {
		if s.rows[i].first == s.rows[i-1].last+1 {
			continue
		}
		if title != nil || slices.ContainsFunc(s.rows[:i], func(row sampleRow) bool { return len(row.cells) == 0 || filled(row.cells[1:]) > 0 }) {
			return nil
		}
		title = s.rows[:i]
	}
	return title
}

var itemHeading = regexp.MustCompile(`(?i)^(?:item|product)(?:\(s\)|s)?[ _]?\d*$`)

// startsWithItemNumbers recognises "Item 1,Item 2", unless those are items elsewhere.
func (s sample) startsWithItemNumbers() bool {
	return len(s.rows) > 1 && all(s.rows[0].cells, func(name string) bool {
		return itemHeading.MatchString(name) && !slices.ContainsFunc(s.rows[1:], func(row sampleRow) bool {
			return slices.ContainsFunc(row.cells, itemHeading.MatchString)
		})
	})
}

// withFileHash calls read with the hash of the text to come. The first basket's
// id needs it and a pipe cannot be read twice, so the text waits in a file.
func withFileHash(in *input, read func(hash string) error) (err error) {
	spool, err := os.CreateTemp("", "rrwd-baskets-")
	if err != nil {
		return err
	}
	// Where an open file can lose its name, not even a kill leaves it behind.
	if os.Remove(spool.Name()) != nil {
		defer func() { err = errors.Join(err, os.Remove(spool.Name())) }()
	}
	defer func() { err = errors.Join(err, spool.Close()) }()

	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(spool, hash), in.remainder())
	if err != nil {
		return err
	}
	in.src, in.rest, in.err = io.NewSectionReader(spool, 0, size), "", nil
	return read(hex.EncodeToString(hash.Sum(nil)[:fileHashBytes]))
}
