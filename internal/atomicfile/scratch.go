package atomicfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// Scratch makes a temporary file, and returns it with the function that closes and
// removes it. Where an open file can lose its name, not even a kill leaves it behind.
func Scratch() (file *os.File, remove func(), err error) {
	file, err = os.CreateTemp("", "mixden-")
	if err != nil {
		return nil, nil, err
	}
	named := os.Remove(file.Name()) != nil
	return file, func() {
		_ = file.Close() // nothing in it is wanted any more
		if named {
			_ = os.Remove(file.Name())
		}
	}, nil
}

// Spill reads a stream to its end, so that it can be read again and in any order.
// One of more than inMemory bytes goes to a [Scratch] file, which release removes.
func Spill(r io.Reader, inMemory int64) (_ *io.SectionReader, release func(), _ error) {
	head, err := io.ReadAll(io.LimitReader(r, inMemory+1))
	if err != nil {
		return nil, nil, err
	}
	if size := int64(len(head)); size <= inMemory {
		return io.NewSectionReader(bytes.NewReader(head), 0, size), func() {}, nil
	}
	file, release, err := Scratch()
	if err != nil {
		return nil, nil, fmt.Errorf("a long stream goes through a temporary file (TMPDIR says where): %w", err)
	}
	size, err := io.Copy(file, io.MultiReader(bytes.NewReader(head), r))
	if err != nil {
		release()
		return nil, nil, err
	}
	return io.NewSectionReader(file, 0, size), release, nil
}
