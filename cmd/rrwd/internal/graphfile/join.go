package graphfile

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
)

// sifName tells SIF by its name, since its text looks like any table of three columns.
var sifName = regexp.MustCompile(`(?i)\.sif(\.(gz|bz2|xz|zst))?$`)

// A precut is a file that has rows to give, and no bytes.
type precut struct {
	io.Reader
	rows rowSource
	// candidate names a sheet that is only to be tried, since the user has yet to choose one.
	candidate string
}

// Join reads files one after another as if they were one. Each has its own header and spellings, but
// all must have their values in columns of the same names.
func Join[T Value](files *Files, opts Options, open func(io.Reader, Options) (*Reader[T], error)) (*Reader[T], error) {
	var name string
	next := func() (*Reader[T], error) {
		f, err, found := files.next()
		if !found || err != nil {
			return nil, err
		}
		if sheet, _ := f.Reader.(precut); sheet.candidate != "" {
			return nil, askForSheet(files, sheet, opts, open)
		}
		opts := opts
		opts.joined = files.members || len(files.paths) > 1
		if name = f.name; opts.Format == "" && sifName.MatchString(name) {
			opts.Format = SIF
		}
		if tell := opts.OnBadRow; tell != nil {
			opts.OnBadRow = func(line int, problem error, cells []string) error {
				return tell(line, files.named(name, problem), cells)
			}
		}
		reader, err := open(f.Reader, opts)
		return reader, files.blame(name, err)
	}
	reader, err := next()
	switch {
	case err != nil:
		return nil, err
	case reader == nil && opts.Only != "":
		return nil, fmt.Errorf("no file matches --only %q", opts.Only)
	case reader == nil:
		return nil, errors.New("it holds no file of data")
	}
	all := &input{Summary: reader.Summary(), itemLabels: itemLabels{}}
	return &Reader[T]{in: all, parse: func(emit func(T) error) error {
		var (
			done       Summary
			unanswered error
		)
		soFar := Answer{Kind: reader.in.asked.Kind, Options: opts}
		for model := name; reader != nil; {
			if done.Values == 0 {
				model = name
			}
			first := true
			for value, err := range reader.All() {
				if err != nil {
					all.Summary = done.plus(reader.Summary())
					return files.blame(name, err)
				}
				if first { // by now the file has declared its direction
					all.Summary, first = done.plus(reader.Summary()), false
					if err := checkAlike(all.Summary, reader.Summary()); err != nil {
						return files.offerOnly(fmt.Errorf("%q and %q %w: %w; import them one by one", model, name, errNotAlike, err), model, name, soFar)
					}
				}
				soFar.First = noteFirst(soFar.First, value)
				if err := emit(value); err != nil {
					return err
				}
			}
			for label := range reader.ItemLabels() {
				all.itemLabels.add(label.Vertex, label.Label)
			}
			if done = done.plus(reader.Summary()); len(all.itemLabels) > 0 {
				done.Labels = len(all.itemLabels)
			}
			if all.Summary = done; unanswered == nil && reader.in.unanswered != nil {
				unanswered = files.blame(name, reader.in.locate(reader.in.unanswered))
			}
			if reader, err = next(); err != nil && done.Values > 0 {
				return files.offerOnly(err, model, name, soFar)
			} else if err != nil {
				return err
			}
		}
		if done.Values == 0 {
			return unanswered
		}
		return nil
	}}, nil
}

// blame says which file could not be read, and how to leave it out if rrwd found it by itself.
func (f *Files) blame(name string, err error) error {
	if err == nil || f.only != "" || !f.members {
		return f.named(name, err)
	}
	return fmt.Errorf("%w (--only PATTERN chooses which files are read)", f.named(name, err))
}

var errNotAlike = errors.New("are not alike")

// checkAlike keeps a table of another kind, such as the products beside the orders, from being read as more of the same.
func checkAlike(a, b Summary) error {
	describe := func(c Column) string {
		if c.Name == "" {
			return fmt.Sprintf("column %d", c.Number)
		}
		return fmt.Sprintf("%.40q", c.Name)
	}
	if a.Format != b.Format && (graphParsers[a.Format] != nil || graphParsers[b.Format] != nil) {
		return fmt.Errorf("one is %s and the other %s", a.Format, b.Format)
	}
	for _, c := range a.Columns {
		i := slices.IndexFunc(b.Columns, func(other Column) bool { return other.Role == c.Role })
		if i >= 0 && simplify(describe(c)) != simplify(describe(b.Columns[i])) {
			return fmt.Errorf("the %s is %s in one and %s in the other", c.Role, describe(c), describe(b.Columns[i]))
		}
	}
	return nil
}

// plus adds the counts of a further file. The first file with values speaks for the layout of all.
func (s Summary) plus(more Summary) Summary {
	more.Files = 1
	if s.Values == 0 {
		s, more = more, s
	} else if more.Values > 0 && more.Direction != s.Direction {
		s.Direction = Mixed
	}
	sum, added := reflect.ValueOf(&s).Elem(), reflect.ValueOf(more)
	for i := range sum.NumField() {
		if count := sum.Field(i); count.CanInt() && count.CanSet() {
			count.SetInt(count.Int() + added.Field(i).Int())
		}
	}
	s.NotLabels = s.NotLabels || more.NotLabels
	return s
}
