// Package store reads and writes the model file.
//
// The file is in the safetensors format. Its metadata has four entries: "format"
// (the kind of file), "version", "description" (JSON) and "sha256", a checksum
// of the other three and of each tensor's name and bytes, in order of name.
package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nlpodyssey/safetensors"
)

// Version is that of the files that Write makes. Read opens it and every earlier one.
const Version = 2

// Limits on a file, far above real use.
const (
	MaxHeaderBytes = 64 << 20
	MaxFileBytes   = 16 << 30
)

const prefix = "mixden "

// A Slot names one tensor and points to the slice that holds it. Set one of
// the pointers. Write reads the slice; File.Fill sets it.
type Slot struct {
	Name    string
	Shape   []int
	Float32 *[]float32
	Float64 *[]float64
}

func (s Slot) header() (safetensors.DType, []uint64) {
	shape := make([]uint64, len(s.Shape))
	for i, n := range s.Shape {
		shape[i] = uint64(n)
	}
	if s.Float64 != nil {
		return safetensors.F64, shape
	}
	return safetensors.F32, shape
}

// Write writes a file of the given kind, such as "model".
func Write(w io.Writer, kind string, description any, slots []Slot) error {
	text, err := json.Marshal(description)
	if err != nil {
		return err
	}
	if len(text) > MaxHeaderBytes/2 { // escaping can double it
		return fmt.Errorf("the %s's description takes %d bytes; the limit is %d", kind, len(text), MaxHeaderBytes/2)
	}
	tensors := map[string]safetensors.TensorView{}
	for _, slot := range slots {
		var data []byte
		if slot.Float64 != nil {
			data, err = encode(*slot.Float64)
		} else {
			data, err = encode(*slot.Float32)
		}
		if err == nil {
			dtype, shape := slot.header()
			tensors[slot.Name], err = safetensors.NewTensorView(dtype, shape, data)
		}
		if err != nil {
			return fmt.Errorf("tensor %s: %w", slot.Name, err)
		}
	}
	metadata := map[string]string{"format": prefix + kind, "version": strconv.Itoa(Version), "description": string(text)}
	metadata["sha256"] = checksum(metadata, tensors)
	return safetensors.SerializeToWriter(tensors, metadata, w)
}

func checksum(metadata map[string]string, tensors map[string]safetensors.TensorView) string {
	hash := sha256.New()
	fmt.Fprintln(hash, metadata["format"], metadata["version"], metadata["description"])
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		fmt.Fprintln(hash, name)
		hash.Write(tensors[name].Data())
	}
	return hex.EncodeToString(hash.Sum(nil))
}

var errNotFinite = errors.New("it holds a number that isn't finite")

func allFinite[T float32 | float64](values []T) bool {
	return !slices.ContainsFunc(values, func(x T) bool { return !(math.Abs(float64(x)) <= math.MaxFloat64) })
}

func encode[T float32 | float64](values []T) ([]byte, error) {
	if !allFinite(values) {
		return nil, errNotFinite
	}
	return binary.Append(nil, binary.LittleEndian, values)
}

func decode[T float32 | float64](values *[]T, data []byte) error {
	*values = make([]T, len(data)/binary.Size(T(0)))
	if _, err := binary.Decode(data, binary.LittleEndian, *values); err != nil || allFinite(*values) {
		return err
	}
	return errNotFinite
}

// A File has been read whole, and its checksum holds.
type File struct {
	// Kind is what Write was given.
	Kind        string
	description string
	tensors     map[string]safetensors.TensorView
}

// ErrForeign is the error for a file that Write didn't make.
var ErrForeign = errors.New("not a mixden model file")

// Damaged marks err as the reason why a file can't be used.
func Damaged(err error) error { return fmt.Errorf("the file is damaged: %w", err) }

// Read reads a file. Its memory grows with the bytes read, never with a size that they claim.
func Read(r io.Reader) (*File, error) {
	start := make([]byte, 9)
	if _, err := io.ReadFull(r, start); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, ErrForeign
	} else if err != nil {
		return nil, err
	}
	if size := binary.LittleEndian.Uint64(start); start[8] != '{' || size > math.MaxUint32 {
		return nil, ErrForeign
	} else if size > MaxHeaderBytes {
		return nil, fmt.Errorf("the file's header takes %d bytes; the limit is %d", size, MaxHeaderBytes)
	}
	whole, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(start), r), MaxFileBytes))
	if err != nil {
		return nil, err
	}
	size, header, err := safetensors.ReadMetadata(whole)
	if err != nil {
		return nil, Damaged(fmt.Errorf("it was cut short or altered (%w)", err))
	}
	metadata := header.Metadata()
	kind, ours := strings.CutPrefix(metadata["format"], prefix)
	if !ours {
		return nil, ErrForeign
	}
	if version, _ := strconv.Atoi(metadata["version"]); version > Version {
		return nil, fmt.Errorf("the file has format version %d, and this mixden reads up to %d; upgrade mixden",
			version, Version)
	}
	f := &File{kind, metadata["description"], map[string]safetensors.TensorView{}}
	for name, info := range header.Tensors() {
		values := whole[8+size:][info.DataOffsets[0]:info.DataOffsets[1]]
		if f.tensors[name], err = safetensors.NewTensorView(info.DType, info.Shape, values); err != nil {
			return nil, Damaged(err)
		}
	}
	if metadata["sha256"] != checksum(metadata, f.tensors) {
		return nil, Damaged(errors.New("its checksum doesn't match"))
	}
	return f, nil
}

// Describe decodes the description of a file that must be of the given kind.
func (f *File) Describe(kind string, description any) error {
	if f.Kind != kind {
		return fmt.Errorf("the file holds a %s, not a %s", f.Kind, kind)
	}
	if err := json.Unmarshal([]byte(f.description), description); err != nil {
		return Damaged(err)
	}
	return nil
}

// Fill sets each slot's slice to the tensor of its name, which must have its shape.
func (f *File) Fill(slots []Slot) error {
	for _, slot := range slots {
		tensor, ok := f.tensors[slot.Name]
		var err error
		if dtype, shape := slot.header(); !ok || tensor.DType() != dtype || !slices.Equal(tensor.Shape(), shape) {
			err = fmt.Errorf("it is missing, or not %v %v", dtype, shape)
		} else if slot.Float64 != nil {
			err = decode(slot.Float64, tensor.Data())
		} else {
			err = decode(slot.Float32, tensor.Data())
		}
		if err != nil {
			return Damaged(fmt.Errorf("tensor %s: %w", slot.Name, err))
		}
	}
	return nil
}

// Load opens a file for read, and puts its path before any error of read's.
func Load[T any](path string, read func(io.Reader) (T, error)) (T, error) {
	var none T
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer file.Close()
	loaded, err := read(file)
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	return loaded, nil
}
