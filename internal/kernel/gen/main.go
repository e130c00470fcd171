// Command gen writes package kernel's assembly, and the Go that calls it.
//
// The element-wise kernels are compiled from the Go functions in ../plain:
// lower.go turns each into a straight list of operations, and x86.go emits
// that list for each instruction set. The matrix product, the transpose and
// the conversion to float64 are scheduled by hand, each in a file of its own.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
)

func main() {
	log.SetFlags(0)
	kernels := lowerPackage("../plain")
	for _, set := range instructionSets {
		assemble("vector_"+set.file+"_amd64.s", func(c *build.Context) { emitKernels(c, set, kernels) })
		assemble("matmul_"+set.file+"_amd64.s", func(c *build.Context) { emitPanels(c, set) })
	}
	assemble("transpose_amd64.s", emitTranspose)
	assemble("widen_amd64.s", emitWiden)
	writeBindings(kernels)
}

func assemble(name string, emit func(*build.Context)) {
	c := build.NewContext()
	emit(c)
	file, err := c.Result()
	if err == nil {
		err = pass.Compile.Execute(file)
	}
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
	text, err := printer.NewGoAsm(printer.Config{Name: "gen"}).Print(file)
	write(name, text, err)
}

// write saves a generated file in package kernel, unless making it failed.
func write(name string, text []byte, err error) {
	if err == nil {
		err = os.WriteFile(filepath.Join("..", name), text, 0o644)
	}
	if err != nil {
		log.Fatalf("%s: %v", name, err)
	}
}
