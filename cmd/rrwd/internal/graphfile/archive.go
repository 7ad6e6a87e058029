package graphfile

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"strings"
)

func (f *Files) tar(p packed, r *bufio.Reader) error {
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		switch {
		case isEnd(err):
			_, err = io.Copy(io.Discard, r) // a compression's checksum comes last
			return err
		case err != nil:
			return err
		case !header.FileInfo().Mode().IsRegular() || header.Typeflag == tar.TypeXGlobalHeader || !f.wants(path.Clean(header.Name)):
			continue
		}
		// A sparse member is longer than its part of the archive.
		member := readFunc(func(b []byte) (int, error) {
			n, err := archive.Read(b)
			if tooFar := p.left.spend(uint64(n)); tooFar != nil {
				return 0, tooFar
			}
			return n, err
		})
		if err := f.unpack(p.member(path.Clean(header.Name)), member, nil); err != nil {
			return f.named(header.Name, err)
		}
	}
}

func (f *Files) zip(p packed, disk *os.File, size int64) error {
	archive, err := zip.NewReader(disk, size)
	if err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(m *zip.File) bool { return m.Name == name })
	}
	workbook := has("[Content_Types].xml")
	if has("META-INF/manifest.xml") || has("xl/workbook.bin") || has("Index/Document.iwa") {
		return errors.New("only .xlsx workbooks are read; save it as one, or as CSV")
	}
	members := slices.DeleteFunc(archive.File, func(m *zip.File) bool { return !workbook && (!m.Mode().IsRegular() || !f.wants(m.Name)) })
	for _, m := range members { // package zip holds each to the size that it declares
		if err := p.left.spend(m.UncompressedSize64); err != nil {
			return err
		}
	}
	if workbook {
		return f.workbook(p.name, members)
	}
	slices.SortStableFunc(members, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	for _, m := range members {
		if err := f.zipMember(p, m); err != nil {
			return f.named(m.Name, err)
		}
	}
	return nil
}

func (f *Files) zipMember(p packed, m *zip.File) error {
	const encrypted = 1
	if m.Flags&encrypted != 0 {
		return errors.New("it needs a password; unpack it first")
	}
	r, err := m.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return f.unpack(p.member(m.Name), r, nil)
}
