//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// keepOwner does nothing where a new file takes its access rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

func openInPlace(path string) (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0) }
