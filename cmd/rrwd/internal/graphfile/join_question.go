package graphfile

import (
	"cmp"
	"errors"
	"io"
	"path"
	"path/filepath"
)

// askForSheet tries each sheet of a workbook that waits for a choice, from the one given to the error
// that follows the last, and returns that error with the answers that work.
func askForSheet[T Value](files *Files, sheet precut, opts Options, open func(io.Reader, Options) (*Reader[T], error)) error {
	q := &Question{}
	for opts.OnBadRow = nil; q.problem == nil; {
		opts.Sheet = sheet.candidate
		reader, err := open(sheet, opts)
		var first []string
		if err == nil {
			first, err = reader.sample()
		}
		if further, asks := errors.AsType[*Question](err); asks {
			q.Answers = append(q.Answers, further.Answers...)
		} else if err == nil && len(first) > 0 && (reader.in.Header || reader.in.Rows > 1) {
			q.Answers = append(q.Answers, Answer{Kind: reader.in.asked.Kind, Options: opts, First: first, Unused: reader.in.Unused})
		}
		next, problem, _ := files.next()
		sheet, _ = next.Reader.(precut)
		q.problem = problem
	}
	return q
}

// sample reads the start of a file, and describes its first values.
func (r *Reader[T]) sample() (first []string, _ error) {
	const tried = 1000
	for value, err := range r.All() {
		if err != nil || r.in.Values > tried {
			return first, err
		}
		first = noteFirst(first, value)
	}
	return first, nil
}

// offerOnly answers a problem with a file in a folder or an archive by reading only the good one, or
// those with its ending.
func (f *Files) offerOnly(problem error, good, bad string, answer Answer) error {
	if f.only != "" || !f.members || len(f.paths) > 1 {
		return problem
	}
	answer.Kind, answer.Options.Only = cmp.Or(answer.Kind, edgesKind), filepath.Base(good)
	if ending := path.Ext(good); ending != "" && ending != path.Ext(bad) {
		answer.Options.Only = "*" + ending
	} else if !errors.Is(problem, errNotAlike) { // it may be one more part of the same table
		return problem
	}
	q, asks := errors.AsType[*Question](problem)
	if !asks {
		q = ask(problem)
		problem = q
	}
	q.Answers = []Answer{answer} // any others would read the stray file as data
	return problem
}
