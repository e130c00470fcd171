package main

import (
	"bytes"
	_ "embed"
	"go/format"
	"log"
	"strings"
	"text/template"
)

//go:embed bindings.tmpl
var bindings string

// symbol names the assembly of a kernel for an instruction set.
func symbol(kernel, set string) string { return strings.ToLower(set) + kernel }

// writeBindings writes the Go files, from the templates in bindings.tmpl.
func writeBindings(kernels []*kernel) {
	templates := template.Must(template.New("").Funcs(template.FuncMap{
		"symbol":  symbol,
		"lower":   strings.ToLower,
		"comment": func(text string) string { return "// " + strings.ReplaceAll(text, "\n", "\n// ") },
	}).Parse(bindings))
	execute := func(file, name string, sets []instructionSet) {
		text := bytes.NewBufferString(generated)
		err := templates.ExecuteTemplate(text, name, map[string]any{
			"Kernels":    kernels,
			"Sets":       sets,
			"Precisions": precisions,
			"Transpose":  transposeSignature,
			"Widen":      widenSignature,
			"Peak":       peakSignature,
		})
		if err != nil {
			log.Fatalf("%s: %v", file, err)
		}
		source, err := format.Source(text.Bytes())
		write(file, source, err)
	}
	for architecture, sets := range architectures {
		execute("vector_"+architecture+".go", "vector", sets)
		execute("sets_"+architecture+".go", "sets", sets)
	}
	execute("vector_other.go", "other", nil)
	execute("twins_test.go", "twins", nil)
}
