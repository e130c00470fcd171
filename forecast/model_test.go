package forecast_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/table"
)

func TestASavedModelForecastsTheSame(t *testing.T) {
	data, path := shop(100, 100), filepath.Join(t.TempDir(), "m.mixden")
	model := must(forecast.Fit(t.Context(), data, shopConfig()))
	if err := model.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded, history := must(forecast.Load(path)), data.Take(upTo(90))
	want := medians(must(model.Forecast(t.Context(), history, data)))
	if !slices.Equal(medians(must(loaded.Forecast(t.Context(), history, data))), want) || !bytes.Equal(fileOf(loaded), fileOf(model)) {
		t.Error("the loaded model differs")
	}
	if got := medians(must(must(loaded.WithHorizon(2)).Forecast(t.Context(), history, data.Take(upTo(92))))); !slices.Equal(got, want[:2]) {
		t.Errorf("a shorter horizon gives %v, want %v", got, want[:2])
	}
}

// The file must never be made again: it stands for those that users have. The filter
// and the layout of a row are part of the format, so a change to them needs a new version.
func TestTheFirstFormatStillOpens(t *testing.T) {
	model := must(forecast.Load("testdata/v1.mixden"))
	want := must(must(table.ReadFile("testdata/v1-forecast.csv")).Column("units_q0.9")).Floats()
	next := must(model.Forecast(t.Context(), must(model.ReadOptions().ReadFile("testdata/shops.csv")), nil))
	if next.Len() != len(want) {
		t.Fatalf("%d rows, want %d", next.Len(), len(want))
	}
	for row, y := range want {
		within(t, "a quantile over the recorded one", next.At(row).Quantile(0.9)/y, 1-1e-4, 1+1e-4)
	}
}

// unseal returns a model file's description, and a function that gives any other one the same tensors and a true checksum.
func unseal(file []byte) (description string, seal func(string) []byte) {
	size, header, err := safetensors.ReadMetadata(file)
	if err != nil {
		panic(err)
	}
	var slots []store.Slot
	for name, info := range header.Tensors() {
		slot, data := store.Slot{Name: name}, file[8+size:][info.DataOffsets[0]:info.DataOffsets[1]]
		for _, n := range info.Shape {
			slot.Shape = append(slot.Shape, int(n))
		}
		if info.DType == safetensors.F64 {
			slot.Float64 = new(make([]float64, len(data)/8))
			must(binary.Decode(data, binary.LittleEndian, *slot.Float64))
		} else {
			slot.Float32 = new(make([]float32, len(data)/4))
			must(binary.Decode(data, binary.LittleEndian, *slot.Float32))
		}
		slots = append(slots, slot)
	}
	return header.Metadata()["description"], func(description string) []byte {
		var sealed bytes.Buffer
		_ = store.Write(&sealed, "forecaster", json.RawMessage(description), slots) // what isn't JSON gives an empty file
		return sealed.Bytes()
	}
}

// FuzzRead alters the description behind the checksum's back. Its seeds set each field in turn to a wrong value.
func FuzzRead(f *testing.F) {
	model := must(forecast.Load("testdata/v1.mixden"))
	history := must(model.ReadOptions().ReadFile("testdata/shops.csv"))
	description, seal := unseal(fileOf(model))
	f.Add(description)
	for i, at := range regexp.MustCompile(`":(-?[\d.e-]+|true|"[^"]*"|\[[^][{]*])`).FindAllStringSubmatchIndex(description, -1) {
		wrong := []string{"null", strconv.Itoa(-1 - i%3), "1e300", "9000000000"}
		f.Add(description[:at[2]] + wrong[i%len(wrong)] + description[at[3]:])
	}
	f.Fuzz(func(t *testing.T, description string) {
		model, err := forecast.Read(bytes.NewReader(seal(description)))
		if err != nil {
			return
		}
		model.Info()
		if next, err := model.Forecast(t.Context(), history, nil); err == nil {
			next.Keys()
			next.At(next.Len() - 1).Quantile(0.9)
			if paths, err := next.Paths(t.Context(), 0, 1, 0); err == nil {
				paths.Total(0, 0, 1).Mean()
			}
		}
	})
}
