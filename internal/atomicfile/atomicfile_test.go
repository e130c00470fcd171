package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func text(s string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, s)
		return err
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expect checks a file's content, and how many files its folder holds.
func expect(t *testing.T, path, want string, files int) {
	t.Helper()
	got, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(got) != want || len(entries) != files {
		t.Errorf("got %.20q among %d files, want %q among %d", got, len(entries), want, files)
	}
}

func TestFailureChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	fail := func(w io.Writer) error { return errors.Join(text(strings.Repeat("x", 1<<20))(w), io.ErrShortWrite) }
	if err := Write(path, fail); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	expect(t, path, "", 0)

	must(t, Write(path, text("old")))
	_ = Write(path, fail)
	expect(t, path, "old", 1)

	func() {
		defer func() { _ = recover() }()
		_ = Write(path, func(io.Writer) error { panic("oops") })
	}()
	expect(t, path, "old", 1)

	must(t, Write(path, text("new")))
	expect(t, path, "new", 1)
}

func TestErrorsNameThePath(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "absent", "out")} {
		if err := Write(path, text("x")); err == nil || !strings.HasPrefix(err.Error(), "write "+path+": ") {
			t.Errorf("got %v for %s", err, path)
		}
	}
}

func TestLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges, and there are no modes")
	}
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "target")
	must(t, os.Symlink("target", link))
	must(t, Write(link, text("first")))
	must(t, os.Chmod(target, 0o660))
	must(t, Write(link, text("second")))
	expect(t, target, "second", 2)
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o660 {
		t.Errorf("the mode was not kept: %v, %v", info, err)
	}
	must(t, os.Chmod(target, 0o440))
	if err := Write(link, text("third")); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v for a read-only file", err)
	}
}

func TestOpenDescriptorsAreWrittenInPlace(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no /dev/fd")
	}
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	must(t, errors.Join(Write(fmt.Sprint("/dev/fd/", w.Fd()), text("piped")), w.Close()))
	if got, _ := io.ReadAll(r); string(got) != "piped" {
		t.Errorf("got %q from the pipe", got)
	}

	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()
	must(t, text("before, ")(log))
	must(t, Write(fmt.Sprint("/dev/fd/", log.Fd()), text("after")))
	must(t, text(", and last")(log))
	expect(t, log.Name(), "before, after, and last", 1)
}

func TestATemporaryFileSaysWhoseItIs(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out.csv")
	var temporary []string
	must(t, Write(path, func(w io.Writer) error {
		temporary, _ = filepath.Glob(filepath.Join(dir, ".out.csv.mixden-*.tmp"))
		return text("rows")(w)
	}))
	if len(temporary) != 1 {
		t.Fatalf("got the temporary files %q", temporary)
	}

	must(t, os.WriteFile(temporary[0], nil, 0o666))
	must(t, os.WriteFile(filepath.Join(dir, ".other.csv.mixden-A.tmp"), nil, 0o666))
	RemoveLeftovers(path)
	expect(t, path, "rows", 2)

	must(t, Write(filepath.Join(dir, strings.Repeat("é", 127)), text("a name of the greatest length")))
}

func TestSpillGivesTheSameBytesFromMemoryAndFromDisk(t *testing.T) {
	for _, inMemory := range []int64{0, 4, 5, 6} {
		spilled, release, err := Spill(strings.NewReader("bytes"), inMemory)
		must(t, err)
		if got, _ := io.ReadAll(spilled); string(got) != "bytes" || spilled.Size() != 5 {
			t.Errorf("with %d bytes in memory, got %q", inMemory, got)
		}
		release()
	}
}
