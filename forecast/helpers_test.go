package forecast_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

func generate[T any](n int, value func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func upTo(n int) []int { return generate(n, func(i int) int { return i }) }

// steps returns a table with the column t, which counts from 0, and then the given ones.
func steps(columns ...*table.Column) *table.Table {
	t := table.Numbers("t", generate(columns[0].Len(), func(i int) float64 { return float64(i) }))
	return must(table.New(append([]*table.Column{t}, columns...)...))
}

func months(y []float64) *table.Table {
	times := generate(len(y), func(i int) time.Time { return time.Date(1990, time.Month(1+i), 1, 0, 0, 0, 0, time.UTC) })
	return must(table.New(table.Times("month", times), table.Numbers("y", y)))
}

func csv(text string) *table.Table { return must(table.Read(strings.NewReader(text))) }

// wave returns a season of 12 steps and amplitude 10 around 100, with noise of sd 1.
func wave(n int, seed uint64) []float64 {
	rng := newRand(seed)
	return generate(n, func(i int) float64 { return 100 + 10*math.Sin(2*math.Pi*float64(i)/12) + rng.NormFloat64() })
}

// byStep is the default fit on the column t, with less effort.
func byStep(horizon int) forecast.Config {
	return forecast.Config{Time: []string{"t"}, Horizon: horizon, Options: mixden.Config{Effort: 0.2}}
}

// small is one tiny network, for tests that don't judge accuracy.
func small(horizon int, time ...string) forecast.Config {
	return forecast.Config{Time: time, Horizon: horizon, Options: mixden.Config{Hidden: []int{4}, Epochs: 2}}
}

func fileOf(m *forecast.Model) []byte {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func medians(f *forecast.Forecast) []float64 {
	return generate(f.Len(), func(row int) float64 { return f.At(row).Median() })
}

func within(t *testing.T, what string, got, low, high float64) {
	t.Helper()
	if !(got >= low && got <= high) {
		t.Errorf("%s is %.4g, want %g to %g", what, got, low, high)
	}
}

func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one that says %q", err, part)
		}
	}
}
