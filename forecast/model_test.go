package forecast_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/internal/store/storetest"
	"github.com/mixden/mixden/table"
)

func TestASavedModelForecastsTheSame(t *testing.T) {
	data := shop(100, 100)
	path := filepath.Join(t.TempDir(), "m.mixden")
	model := must(forecast.Fit(t.Context(), data, shopConfig()))
	if err := model.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded := must(forecast.Load(path))
	history := data.Take(upTo(90))
	want := medians(must(model.Forecast(t.Context(), history, data)))
	if !slices.Equal(medians(must(loaded.Forecast(t.Context(), history, data))), want) ||
		!bytes.Equal(fileOf(loaded), fileOf(model)) {
		t.Error("the loaded model differs")
	}
	if got := medians(
		must(must(loaded.WithHorizon(2)).Forecast(t.Context(), history, data.Take(upTo(92)))),
	); !slices.Equal(
		got,
		want[:2],
	) {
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

// The numbers are those that the first version printed, for a trend that passes a guessed minimum of 0.
func TestTheFirstFormatKeepsItsLimitsAndItsPaths(t *testing.T) {
	model := must(forecast.Load("testdata/v1-falling.mixden"))
	next := must(model.Forecast(t.Context(), must(table.ReadFile("testdata/falling.csv")), nil))
	within(t, "the last mean's error", next.At(11).Mean()+4.17074, -1e-3, 1e-3)
	// Rounding on another processor may swap a path with its neighbour.
	within(t, "that of a path's end", must(next.Paths(t.Context(), 0, 1, 0)).Path(0, 0)[11]+3.35452, -0.05, 0.05)
}

// FuzzRead alters the description behind the checksum's back.
func FuzzRead(f *testing.F) {
	model := must(forecast.Load("testdata/v1.mixden"))
	history := must(model.ReadOptions().ReadFile("testdata/shops.csv"))
	seal := storetest.Seed(f, fileOf(model))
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
