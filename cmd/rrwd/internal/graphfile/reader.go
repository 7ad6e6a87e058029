package graphfile

import (
	"errors"
	"io"
	"iter"
)

// errStopped unwinds a parser when the consumer leaves its loop.
var errStopped = errors.New("stopped")

// A Value is what a row becomes.
type Value interface{ Validate() error }

// A Reader streams the values of one file, once.
type Reader[T Value] struct {
	in    *input
	parse parser[T]
}

// openReader opens a file as one kind of table.
func openReader[T Value](r io.Reader, opts Options, openKind func(*input, Options) (parser[T], error)) (*Reader[T], error) {
	in, err := open(r, opts)
	if err != nil {
		return nil, err
	}
	parse, err := openKind(in, opts)
	if err != nil {
		return nil, in.locate(err)
	}
	return &Reader[T]{in, parse}, nil
}

// All yields the file's values, each one valid, and ends after the first error.
// Strings in them share memory with large blocks of the file: they never
// change, but clone those you keep, or the blocks are kept too.
func (r *Reader[T]) All() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		parse := r.parse
		if parse == nil {
			yield(zero, errors.New("the file has been read already"))
			return
		}
		r.parse = nil
		err := parse(func(value T) error {
			if err := value.Validate(); err != nil {
				return err
			}
			r.in.Values++
			if !yield(value, nil) {
				return errStopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStopped) {
			yield(zero, r.in.locate(err))
		}
	}
}

// Summary describes what has been read. It is complete once All has ended.
func (r *Reader[T]) Summary() Summary { return r.in.Summary }

// A parser emits the values of an open table.
type parser[T Value] = func(emit func(T) error) error
