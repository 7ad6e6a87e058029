package graphfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/rrwd/rrwd"
)

const fileHashBytes = 8

func openWideBaskets(in *input, opts Options) (basketParser, error) {
	opts.Header = opts.Header || in.named
	if in.Format != CSV && !in.precut {
		return nil, fmt.Errorf("--wide reads delimited text, and this is %s", in.Format)
	}
	s := bestSample(in, opts, sample.splitRows)
	unused, err := s.passWideHeader(in, opts)
	if err != nil {
		return nil, err
	}
	return func(emit func(rrwd.BasketItem) error) error {
		return withFileHash(in, func(hash string) error {
			return eachRow(in, s.delimited, func(items []string) error {
				basket := hash + ":" + strconv.Itoa(in.row)
				for place, item := range items {
					if item == "" || unused[place] { // spreadsheets pad short rows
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
