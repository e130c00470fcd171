package atomicfile

import "os"

// Scratch makes a temporary file, and returns it with the function that closes and
// removes it. Where an open file can lose its name, not even a kill leaves it behind.
func Scratch() (file *os.File, remove func(), err error) {
	if file, err = os.CreateTemp("", "mixden-"); err != nil {
		return nil, nil, err
	}
	named := os.Remove(file.Name()) != nil
	return file, func() {
		if _ = file.Close(); named { // nothing in it is wanted any more
			_ = os.Remove(file.Name())
		}
	}, nil
}
