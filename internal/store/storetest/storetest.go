// Package storetest helps to fuzz what lies behind a model file's checksum.
package storetest

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/mixden/mixden/internal/store"
)

var field = regexp.MustCompile(`":(-?[\d.e-]+|true|"[^"]*"|\[[^][{]*])`)

// Seed adds a file's description to f, as it is and with each field in turn set
// to a wrong value. It returns a function that gives any description the file's
// tensors and a true checksum.
func Seed(f *testing.F, file []byte) (seal func(description string) []byte) {
	_, header, err := safetensors.ReadMetadata(file)
	if err != nil {
		f.Fatal(err)
	}
	whole, err := store.Read(bytes.NewReader(file))
	if err != nil {
		f.Fatal(err)
	}
	var slots []store.Slot
	for name, info := range header.Tensors() {
		slot := store.Slot{Name: name, Float32: new([]float32)}
		if info.DType == safetensors.F64 {
			slot = store.Slot{Name: name, Float64: new([]float64)}
		}
		for _, n := range info.Shape {
			slot.Shape = append(slot.Shape, int(n))
		}
		slots = append(slots, slot)
	}
	if err := whole.Fill(slots); err != nil {
		f.Fatal(err)
	}
	description := header.Metadata()["description"]
	f.Add(description)
	for i, at := range field.FindAllStringSubmatchIndex(description, -1) {
		wrong := []string{"null", strconv.Itoa(-1 - i%3), "1e300", "9000000000"}
		f.Add(description[:at[2]] + wrong[i%len(wrong)] + description[at[3]:])
	}
	return func(description string) []byte {
		var sealed bytes.Buffer
		_ = store.Write(&sealed, whole.Kind, json.RawMessage(description), slots) // what isn't JSON gives an empty file
		return sealed.Bytes()
	}
}
