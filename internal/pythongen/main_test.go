package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPythonIsCurrent(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile(filepath.Join("../..", folder, name)); string(got) != want {
			t.Errorf("%s differs from the command's flags; run go run ./internal/pythongen", name)
		}
	}
}
