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
// A symbolic link is followed and stays a link, a file keeps its permissions and,
// as far as the system allows, its owner, and a read-only file is
// refused. Devices and pipes, /dev/stdout among them, cannot be replaced, and are
// written directly.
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
		return stream(path, target, write)
	case old.Mode().Perm()&0o222 == 0:
		return failure(path, fs.ErrPermission)
	}
	return replace(path, target, old, write)
}

// Check finds out whether Write could replace or create the file at path, and changes nothing.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // to open a device or a pipe twice would disturb it
	}
	trial := errors.New("only a trial")
	if err := Write(path, func(io.Writer) error { return trial }); !errors.Is(err, trial) {
		return err
	}
	return nil
}

// RemoveLeftovers removes the temporary files of writes to path that were killed.
// It is for a caller that has the path to itself.
func RemoveLeftovers(path string) {
	target, err := resolve(path)
	if err != nil {
		return
	}
	dir, name := filepath.Split(target)
	entries, _ := os.ReadDir(dir + ".") // leftovers do no harm, so neither does a failure
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), temporaryPrefix(name)) && strings.HasSuffix(entry.Name(), ".tmp") {
			_ = os.Remove(dir + entry.Name())
		}
	}
}

// temporaryPrefix starts the name of a temporary file, which says whose it is and what it was to become.
func temporaryPrefix(name string) string {
	const longest = 200 // of the 255 bytes that a name may have
	return "." + strings.ToValidUTF8(name[:min(len(name), longest)], "") + ".mixden-"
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
		dir, err = filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		switch place := filepath.Join(dir, name); {
		case isDescriptor(place):
			return place, nil
		case filepath.IsAbs(link):
			path = link
		default:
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

func stream(path, target string, write func(io.Writer) error) error {
	file, err := openInPlace(target)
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
	dir, name := filepath.Split(target)
	temporary := dir + temporaryPrefix(name) + rand.Text()[:10] + ".tmp"
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return failure(path, err)
	}
	// Deferred, so that a panic in write leaves nothing behind either. After the
	// rename both calls fail, harmlessly.
	defer os.Remove(file.Name())
	defer file.Close()

	if old != nil {
		keepOwner(file, old)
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
