package embedded

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// isSafeToRun is false if this process is root and another user could replace the program.
func isSafeToRun(program string) bool { return !isRoot() || checkOnlyRootWrites(program) == nil }

// makeRootOnlyDir creates a folder whose contents root can trust.
func makeRootOnlyDir(dir string) error {
	if err := makeReachableDirs(dir); err != nil {
		return err
	}
	return checkOnlyRootWrites(dir)
}

// checkOnlyRootWrites names the first part of an existing, absolute path that another user could replace.
func checkOnlyRootWrites(path string) error {
	parent := filepath.Dir(path)
	if parent != path {
		if err := checkOnlyRootWrites(parent); err != nil {
			return err
		}
	}
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	isLink := info.Mode().Type() == fs.ModeSymlink
	// In a sticky folder, such as /tmp, others can replace only what is theirs.
	isShared := !isLink && info.Mode()&0o022 != 0 && info.Mode()&(fs.ModeDir|fs.ModeSticky) != fs.ModeDir|fs.ModeSticky
	if ownerOf(info).uid != 0 || isShared {
		return fmt.Errorf("users other than root can change %s, so root runs no programs from there", path)
	}
	if !isLink {
		return nil
	}
	target, err := os.Readlink(path)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) {
		if parent, err = filepath.EvalSymlinks(parent); err != nil {
			return err
		}
		target = filepath.Join(parent, target)
	}
	return checkOnlyRootWrites(filepath.Clean(target))
}
