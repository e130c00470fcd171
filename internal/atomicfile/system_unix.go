//go:build unix

package atomicfile

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// keepOwner gives a file the owner and the group of the one that it replaces.
// Only root may give a file away, but anyone may pick among their own groups.
func keepOwner(file *os.File, old fs.FileInfo) {
	stat, ok := old.Sys().(*syscall.Stat_t)
	if ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

// openInPlace opens a device, a pipe or a descriptor. One of this process's own
// descriptors is duplicated, and so shares its position with the shell's. Opened
// by name, it would have its own, and the shell would later write over our bytes.
func openInPlace(path string) (*os.File, error) {
	dir, name := filepath.Split(path)
	descriptor, err := strconv.Atoi(name)
	if err != nil || dir != "/dev/fd/" && dir != fmt.Sprintf("/proc/%d/fd/", os.Getpid()) {
		return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	}
	duplicate, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(duplicate), path), nil
}
