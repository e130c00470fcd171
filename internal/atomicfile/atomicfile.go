// Package atomicfile writes a file whole or not at all.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Write gives the file at path the bytes that write produces. They go to a
// temporary file beside it, which is synced and then renamed, so after any
// failure path holds what it held before. An error from write is returned as it
// is.
//
// A symbolic link is followed and stays a link, a file keeps its permissions,
// and a read-only file is refused. Devices and pipes, /dev/stdout among them,
// cannot be replaced, and are written directly.
func Write(path string, write func(io.Writer) error) error {
	target, err := resolve(path)
	if err != nil {
		return failure(path, err)
	}
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, target, nil, write)
	case err != nil:
		return failure(path, err)
	case old.IsDir():
		return failure(path, errors.New("is a directory"))
	case !old.Mode().IsRegular() || isDescriptor(target):
		return stream(path, write)
	case old.Mode().Perm()&0o222 == 0:
		return failure(path, fs.ErrPermission)
	}
	return replace(path, target, old, write)
}

// resolve follows links to the name that must be replaced. Unlike
// [filepath.EvalSymlinks] it follows one whose target does not exist yet.
func resolve(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		link, err := os.Readlink(path)
		if err != nil {
			return path, nil // not a link; any other trouble shows on opening it
		}
		dir, name := filepath.Split(path)
		if dir, err = filepath.EvalSymlinks(dir + "."); err != nil {
			return "", err
		}
		if path = filepath.Join(dir, name); isDescriptor(path) {
			return path, nil
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return "", errors.New("too many links")
}

// isDescriptor reports whether path names a file that is already open. When the
// shell has sent standard output to a file, /dev/stdout leads to that file, and
// replacing it would cut the shell off.
func isDescriptor(path string) bool {
	dir := filepath.Dir(path)
	return dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") && filepath.Base(dir) == "fd"
}

func stream(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return failure(path, err)
	}
	defer file.Close()
	if err := fill(path, file, write); err != nil {
		return err
	}
	return failure(path, file.Close())
}

func replace(path, target string, old fs.FileInfo, write func(io.Writer) error) error {
	// os.CreateTemp would ignore the umask, and make every new file private.
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	file, err := os.OpenFile(dir+"."+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return failure(path, err)
	}
	// Deferred, so that a panic in write leaves nothing behind either. After the
	// rename both calls fail, harmlessly.
	defer os.Remove(file.Name())
	defer file.Close()

	if old != nil {
		_ = file.Chmod(mode) // undoes the umask, where the file system has modes
	}
	if err := fill(path, file, write); err != nil {
		return err
	}
	// Windows cannot rename a file that is open.
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return failure(path, err)
	}
	if err := os.Rename(file.Name(), target); err != nil {
		return failure(path, err)
	}
	syncDir(dir + ".")
	return nil
}

func fill(path string, file *os.File, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(namedWriter{path, file}, 64<<10)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// A namedWriter reports failures under the name that the user gave.
type namedWriter struct {
	path string
	file *os.File
}

func (w namedWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, failure(w.path, err)
}

// syncDir makes a rename survive a power cut, on the systems that can.
func syncDir(dir string) {
	if d, err := os.Open(dir); err == nil {
		_ = d.Sync()
		_ = d.Close()
	}
}

// failure puts path in place of any temporary name in err.
func failure(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	} else if cause, ok := errors.AsType[*os.LinkError](err); ok {
		err = cause.Err
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
