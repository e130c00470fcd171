package limits

import (
	"math"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
)

func TestOnlyInferredLimitsGiveWay(t *testing.T) {
	model := &dist.Transform{Min: new(1.0), Max: new(100.0)}
	given := mixden.Rules{Min: model.Min, Max: model.Max}
	far := math.Inf(1)
	for name, c := range map[string]struct {
		user              mixden.Rules
		training, history []float64
		forecast          float64
		want              dist.Interval
	}{
		"nothing passes them":      {mixden.Rules{}, []float64{50}, []float64{50}, 99, dist.Interval{Low: 1, High: 100}},
		"the history is above":     {mixden.Rules{}, []float64{100}, []float64{101}, 50, dist.Interval{Low: 1, High: far}},
		"the history is below":     {mixden.Rules{}, []float64{1}, []float64{0.5}, 50, dist.Interval{High: 100}},
		"the history is negative":  {mixden.Rules{}, []float64{1}, []float64{-1}, 50, dist.Interval{Low: -far, High: 100}},
		"a trend passes a guess":   {mixden.Rules{}, []float64{90}, []float64{90}, 101, dist.Interval{Low: 1, High: far}},
		"it meets one that's seen": {mixden.Rules{}, []float64{100}, []float64{90}, 101, dist.Interval{Low: 1, High: 100}},
		"the user gave them":       {given, []float64{50}, []float64{-1, 101}, 101, dist.Interval{Low: 1, High: 100}},
	} {
		s := NewScope(model, GroundsOf(model, c.user, c.training), c.history)
		s.Admit(c.forecast)
		if got := s.Limits(); got != c.want {
			t.Errorf("%s: the limits are %v, want %v", name, got, c.want)
		}
	}
}
