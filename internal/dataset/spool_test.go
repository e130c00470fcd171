package dataset

import (
	"slices"
	"testing"

	"github.com/mixden/mixden/table"
)

func TestTheCornersHoldAValueThatOnlyOneRowOnDiskHas(t *testing.T) {
	const chunks, size = 50, 1000
	stream := func(yield func(*table.Table, error) bool) {
		for chunk := range chunks {
			rows := make([][]float64, size)
			for i := range rows {
				rows[i] = []float64{float64(i % 10), float64(i%97) + float64(chunk)/100}
			}
			if chunk == chunks-1 {
				rows[7][0] = 12
			}
			if !yield(table.FromRows([]string{"x", "y"}, rows)) {
				return
			}
		}
	}
	s, err := Load(t.Context(), stream, Options{HeldShare: func(int) float64 { return 0.02 }, Memory: 1 << 18})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if !s.OnDisk() {
		t.Fatal("the rows fit in memory")
	}
	for corner, x := range []float64{0, 12} {
		want := make([]float32, s.Encoder.Layout().Width())
		s.Encoder.Encode(want, []float64{x}, 0)
		if got := s.Corners.Inputs(corner); !slices.Equal(got, want) {
			t.Errorf("corner %d is %v, want %v", corner, got, want)
		}
	}
}
