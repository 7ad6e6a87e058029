package graphfile

import (
	"bufio"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// A file may unpack to unpackedBase bytes and unpackedRatio times its own size. Tables shrink to
// about a tenth, and very repetitive logs to a hundredth.
const (
	unpackedBase  = 128 << 20
	unpackedRatio = 200
	maxWindow     = 128 << 20 // of zstd and xz, which their highest levels stay within
)

var errUnpacksTooFar = fmt.Errorf("it unpacks to more than the limit of %d MiB plus %d times its size; unpack it yourself if you trust it",
	unpackedBase>>20, unpackedRatio)

// An allowance is the bytes that one file, with all that is packed in it, may still unpack to.
type allowance struct{ left int64 }

func newAllowance() *allowance { return &allowance{unpackedBase} }

func (a *allowance) earn(packed int64) { a.left += unpackedRatio * packed }

func (a *allowance) spend(unpacked uint64) error {
	if unpacked > uint64(a.left) {
		return errUnpacksTooFar
	}
	a.left -= int64(unpacked)
	return nil
}

// A readFunc is a function as an [io.Reader].
type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// earning adds to the allowance as r is read, so that the limit holds for every part of a stream.
func (a *allowance) earning(r io.Reader) io.Reader {
	return readFunc(func(p []byte) (int, error) {
		n, err := r.Read(p)
		a.earn(int64(n))
		return n, err
	})
}

// compressions are known by their first bytes, in hexadecimal. A zstd file may begin with a frame to skip.
var compressions = []struct {
	name  string
	magic *regexp.Regexp
	open  func(io.Reader) (io.Reader, error)
}{
	{"gzip", regexp.MustCompile(`^1f8b`), func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }},
	{"bzip2", regexp.MustCompile(`^425a683.(314159265359|177245385090)`), func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }},
	{"xz", regexp.MustCompile(`^fd377a585a00`), func(r io.Reader) (io.Reader, error) { return xz.ReaderConfig{DictCap: maxWindow}.NewReader(r) }},
	{"zstd", regexp.MustCompile(`^(28b52ffd|5.2a4d18)`), func(r io.Reader) (io.Reader, error) {
		// With one thread, the decoder starts no goroutine and needs no closing.
		return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	}},
}

// decompress returns the bytes that r holds, and whether they were compressed.
func (a *allowance) decompress(r io.Reader) (_ *bufio.Reader, compressed bool, _ error) {
	raw := bufio.NewReader(r)
	start, err := raw.Peek(10)
	if err != nil && !isEnd(err) {
		return nil, false, err
	}
	for _, c := range compressions {
		if !c.magic.MatchString(fmt.Sprintf("%x", start)) {
			continue
		}
		plain, err := c.open(raw)
		if err != nil {
			return nil, true, fmt.Errorf("%s: %w", c.name, err)
		}
		return bufio.NewReader(readFunc(func(p []byte) (int, error) {
			n, err := plain.Read(p)
			if err != nil && !isEnd(err) {
				return n, fmt.Errorf("%s: %w", c.name, err)
			}
			if tooFar := a.spend(uint64(n)); tooFar != nil {
				return 0, tooFar
			}
			return n, err
		})), true, nil
	}
	return raw, false, nil
}

// checkStart unpacks a file for as long as it outruns its allowance, which most never do. One that is
// past the limit is so refused before its rows are parsed, which takes many times as long.
func checkStart(file io.ReaderAt) error {
	const step = 4 << 20
	a := newAllowance()
	plain, compressed, err := a.decompress(a.earning(io.NewSectionReader(file, 0, math.MaxInt64)))
	for outruns := compressed; outruns && err == nil; outruns = a.left < unpackedBase {
		_, err = plain.Discard(step)
	}
	if errors.Is(err, errUnpacksTooFar) {
		return err
	}
	return nil // The real reading reports any other error in its turn.
}
