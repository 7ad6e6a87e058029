package graphfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on what is read.
const (
	MaxLineBytes = 1 << 20  // of a line, a quoted cell or an XML token
	MaxDepth     = 64       // of nesting in JSON, GraphML and GML
	MaxLookAhead = 64 << 20 // bytes searched for a value that settles an ambiguous one
)

const blockBytes = 256 << 10

var (
	errTooLong   = fmt.Errorf("longer than the limit of %d bytes", MaxLineBytes)
	errTooDeep   = fmt.Errorf("nested deeper than the limit of %d", MaxDepth)
	errFarEnough = errors.New("looked ahead as far as allowed")
)

func isEnd(err error) bool { return errors.Is(err, io.EOF) }

// An input cuts text into lines and keeps the tally of what became of them.
// Lines are slices of large blocks, so a line costs no allocation.
type input struct {
	itemLabels itemLabels
	Summary
	inquiry
	lastDirection string // the word that declareNamed saw last
	rowText       string // the first line of the last row
	records       bool   // each line stands for a record of a JSON document
	row           int    // the line that an error is blamed on
	lineEnd       string // what ended the last line
	err           error  // why src gives no more: io.EOF, if all is well

	precut bool // the text spells a [rowSource]
	named  bool // whose first line names the columns

	src    io.Reader
	budget int64 // bytes that may still be taken from src
	block  *bytes.Buffer
	rest   string // taken from src and not yet given out
	hasCR  bool   // rest may hold a CR
}

// open unpacks and decodes r, and settles its format.
func open(r io.Reader, opts Options) (*input, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	in := &input{budget: math.MaxInt64, block: new(bytes.Buffer)}
	if table, ok := r.(precut); ok {
		in.readRows(table.rows)
	} else if opts.Format == Excel || opts.Format == Parquet {
		return nil, fmt.Errorf("the file is not %s, as --format says", opts.Format)
	} else {
		left := newAllowance()
		plain, _, err := left.decompress(left.earning(r))
		if err != nil {
			return nil, err
		}
		// Nop leaves invalid UTF-8 as it is, to be refused in the key that holds it.
		in.src, in.Format = transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), opts.Format
	}
	for range opts.Skip {
		if _, err := in.line(); err != nil {
			return nil, in.locate(fmt.Errorf("passing over %d lines for --skip: %w", opts.Skip, err))
		}
		in.Skipped++
	}
	in.fill()
	var err error
	if in.Format == "" {
		in.Format, err = detectFormat(in.rest)
	}
	return in, err
}

// line returns the next line, which LF, CRLF or CR may end, or else io.EOF.
func (in *input) line() (string, error) {
	for {
		n := in.lineLength()
		complete := n < len(in.rest) || n > 0 && isEnd(in.err)
		switch {
		case n > MaxLineBytes:
			in.rest, in.err = "", fmt.Errorf("the line is %w", errTooLong)
		case n+1 >= len(in.rest) && in.err == nil: // a final CR may be half of a CRLF
			in.fill()
		case complete:
			end := min(n+1, len(in.rest))
			if strings.HasPrefix(in.rest[n:], "\r\n") {
				end++
			}
			line := in.rest[:n]
			in.lineEnd, in.rest = in.rest[n:end], in.rest[end:]
			in.Lines++
			in.row = in.Lines
			return line, nil
		default:
			if !isEnd(in.err) {
				in.row = in.Lines + 1
			}
			return "", in.err
		}
	}
}

const byteOrderMark = "\ufeff"

// rowLine is line for one that begins a row, where joined files leave their byte-order marks.
func (in *input) rowLine() (string, error) {
	line, err := in.line()
	in.rowText = strings.TrimPrefix(line, byteOrderMark)
	return in.rowText, err
}

func (in *input) lineLength() int {
	s := in.rest
	if !in.hasCR {
		if i := strings.IndexByte(s, '\n'); i >= 0 {
			return i
		}
	}
	for i := range len(s) {
		if c := s[i]; c == '\n' || c == '\r' {
			return i
		}
	}
	return len(s)
}

func (in *input) fill() {
	if in.err != nil {
		return
	}
	if in.budget -= blockBytes; in.budget < 0 {
		in.err = errFarEnough
		return
	}
	in.block.Reset()
	in.block.WriteString(in.rest)
	_, in.err = io.CopyN(in.block, in.src, blockBytes)
	in.rest = in.block.String()
	in.hasCR = strings.Contains(in.rest, "\r")
}

// lookAhead returns an input over the coming lines that leaves in where it is.
// It must not be used after in has been.
func (in *input) lookAhead() *input {
	seen, ahead := new(bytes.Buffer), *in
	ahead.src, ahead.budget = io.TeeReader(in.src, seen), MaxLookAhead
	in.src = io.MultiReader(seen, in.src)
	return &ahead
}

// remainder gives the text that line has not, for a parser that needs no lines.
func (in *input) remainder() io.Reader {
	return io.MultiReader(strings.NewReader(in.rest), in.src)
}

func (in *input) locate(err error) error {
	if q, asks := errors.AsType[*Question](err); asks {
		in.answer(q)
	}
	if in.row == 0 {
		return err
	}
	if in.records {
		return fmt.Errorf("record %d: %w", in.row, err)
	}
	return fmt.Errorf("line %d: %w", in.row, err)
}
