package graphfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"regexp"
)

// maxPacking bounds how often a file is packed: a .csv.gz in a .tar.gz is packed three times.
const maxPacking = 4

// Files are the inputs of one import: files, standard input as "-", and what is in folders and archives.
type Files struct {
	paths   []string
	next    func() (file, error, bool)
	stop    func()
	only    string
	sheet   string
	ctx     context.Context
	yield   func(file) bool
	sheets  bool // a workbook was among them
	members bool // a folder or an archive was
}

// A file is one table or graph, unpacked.
type file struct {
	name string
	io.Reader
}

// OpenFiles returns the files at some paths, for [Join]. Reading them ends when ctx does, even from a
// pipe that sends nothing.
func OpenFiles(ctx context.Context, paths []string, opts Options) (*Files, error) {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil && path != "-" {
			return nil, err
		}
	}
	f := &Files{paths: paths, only: opts.Only, sheet: opts.Sheet, ctx: ctx}
	f.next, f.stop = iter.Pull2(func(yield func(file, error) bool) {
		f.yield = func(found file) bool { return yield(found, nil) }
		if err := f.walk(); err != nil && !errors.Is(err, errStopped) {
			yield(file{}, err)
		}
	})
	return f, nil
}

// Close closes what is open, and removes any scratch files.
func (f *Files) Close() { f.stop() }

// String names the files for a message.
func (f *Files) String() string {
	if len(f.paths) > 1 {
		return fmt.Sprintf("the set of %d files", len(f.paths))
	}
	return f.paths[0]
}

func (f *Files) walk() error {
	for _, path := range f.paths {
		var err error
		if info, _ := os.Stat(path); path != "-" && info != nil && info.IsDir() {
			err = f.folder(path)
		} else {
			err = f.named(path, f.path(path))
		}
		if err != nil {
			return err
		}
	}
	switch {
	case f.sheet != "" && !f.sheets:
		return errors.New("--sheet is for Excel workbooks, and there is none")
	case f.only != "" && !f.members:
		return errors.New("--only chooses among the files of a folder or an archive, and there is none")
	}
	return nil
}

// named says which file an error is about, unless that is the only one given.
func (f *Files) named(name string, err error) error {
	if err == nil || len(f.paths) == 1 && name == f.paths[0] {
		return err
	}
	return fmt.Errorf("%q: %w", name, err)
}

func (f *Files) path(name string) error {
	var source io.ReadCloser
	if name == "-" {
		reader, writer := io.Pipe()
		go func() {
			_, err := io.Copy(writer, os.Stdin)
			writer.CloseWithError(err)
		}()
		source = reader
	} else if opened, err := os.Open(name); err == nil {
		source = opened
	} else {
		return err
	}
	defer source.Close()
	defer context.AfterFunc(f.ctx, func() { _ = source.Close() })()
	left := newAllowance()
	disk, isFile := source.(*os.File)
	if isFile {
		if err := checkStart(disk); err != nil {
			return err
		}
	}
	return f.unpack(packed{name, left, 0}, left.earning(source), disk)
}

// A packed is a file before it is unpacked.
type packed struct {
	name  string
	left  *allowance
	depth int
}

func (p packed) member(name string) packed { return packed{p.name + "/" + name, p.left, p.depth + 1} }

// unpack yields the files in r. If disk is not nil, r reads it.
func (f *Files) unpack(p packed, r io.Reader, disk *os.File) error {
	if p.depth > maxPacking {
		return fmt.Errorf("it is packed more often than the limit of %d", maxPacking)
	}
	plain, compressed, err := p.left.decompress(r)
	if err != nil {
		return err
	} else if compressed {
		return f.unpack(packed{p.name, p.left, p.depth + 1}, plain, nil)
	}
	const tarMagicAt = 257
	start, err := plain.Peek(tarMagicAt + 8)
	if err != nil && !isEnd(err) {
		return err
	}
	var open func(packed, *os.File, int64) error
	switch magic := string(start[min(len(start), tarMagicAt):]); {
	case magic == "ustar\x0000" || magic == "ustar  \x00":
		return f.tar(p, plain)
	case bytes.HasPrefix(start, []byte("PK\x03\x04")), bytes.HasPrefix(start, []byte("PK\x05\x06")):
		open = f.zip
	case bytes.HasPrefix(start, []byte("PAR1\x15")), bytes.HasPrefix(start, []byte("PAR1\x19")):
		open = f.parquet
	default:
		return f.emit(p.name, plain)
	}
	if info, err := disk.Stat(); err == nil && info.Mode().IsRegular() {
		p.left.earn(max(info.Size()-int64(plain.Buffered()), 0))
		return open(p, disk, info.Size())
	}
	return onDisk(plain, func(disk *os.File, size int64) error { return open(p, disk, size) })
}

func (f *Files) emit(name string, r io.Reader) error {
	if !f.yield(file{name, r}) {
		return errStopped
	}
	return nil
}

// besideData matches what systems and publishers put beside data: hidden files, Spark's _SUCCESS, Excel's locks, and notes.
var besideData = regexp.MustCompile(`(?i)(^|/)(\.[^./]|_[^/=]*(/|$)|~\$)|(^|/)(readme|licen[cs]e|thumbs\.db|desktop\.ini)[^/]*$`)

// wants reports whether a member of a folder or an archive is to be read. The pattern of --only
// may match its whole path or its last part.
func (f *Files) wants(name string) bool {
	f.members = true
	matches := func(name string) bool {
		found, _ := path.Match(f.only, name)
		return found || name == f.only
	}
	if f.only == "" || matches(name) || matches(path.Base(name)) {
		return !besideData.MatchString(name) || f.only == name
	}
	return false
}

func (f *Files) folder(root string) error {
	return filepath.WalkDir(root+string(filepath.Separator), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if within, err := filepath.Rel(root, name); err != nil || !f.wants(filepath.ToSlash(within)) {
			return err
		}
		return f.named(name, f.path(name))
	})
}
