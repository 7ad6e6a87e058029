package graphfile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"strconv"
)

const fileHashBytes = 8

// eachNumbered is eachRow with an id for each row, made of the file's hash and the line.
func (t *table) eachNumbered(visit func(id string, cells []string) error) error {
	return spooled(t.in, func(hash string, _ func()) error {
		return t.eachRow(func(cells []string) error { return visit(hash+":"+strconv.Itoa(t.in.row), cells) })
	})
}

// spooled calls read with the hash of the text to come, and a way to read it again. A pipe cannot be
// read twice, so the text waits in a file.
func spooled(in *input, read func(hash string, rewind func()) error) error {
	hash, text, end := sha256.New(), in.remainder(), io.EOF
	whole := readFunc(func(p []byte) (int, error) {
		n, err := text.Read(p)
		if errors.Is(err, errFarEnough) { // A trial has only the start of the file.
			end, err = err, io.EOF
		}
		return n, err
	})
	return onDisk(io.TeeReader(whole, hash), func(spool *os.File, size int64) error {
		summary := in.Summary
		rewind := func() {
			in.src, in.rest, in.err, in.Summary = io.MultiReader(io.NewSectionReader(spool, 0, size), failing{end}), "", nil, summary
		}
		rewind()
		return read(hex.EncodeToString(hash.Sum(nil)[:fileHashBytes]), rewind)
	})
}

// onDisk copies r to a scratch file, for what is read twice or from its end.
func onDisk(r io.Reader, use func(file *os.File, size int64) error) error {
	file, err := os.CreateTemp("", "rrwd-")
	if err != nil {
		return err
	}
	if os.Remove(file.Name()) != nil { // without a name, not even a kill leaves it behind
		defer os.Remove(file.Name())
	}
	defer file.Close()
	size, err := io.Copy(file, r)
	if err != nil {
		return err
	}
	return use(file, size)
}
