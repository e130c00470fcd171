package classical

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// A trendModel is a level that is seen through noise, and that moves by a drift, a damped slope and shocks of its own:
//
//	y = level + noise,   level' = level + slope + drift + shock,   slope' = damping·slope + turn
//
// Its fields are variances in one unknown unit, which is estimated. Once it has settled, its Kalman filter is
// exponential smoothing with a damped trend.
type trendModel struct {
	noise, shock, turn float64
	damping            float64
	drift              float64 // the variance of its prior
}

// trendModels is the grid of models that a forecast averages over.
var trendModels = func() (models []trendModel) {
	levels := [][2]float64{{1, 0}, {1, 0.003}, {1, 0.03}, {1, 0.15}, {1, 0.6}, {0.3, 1}, {0, 1}}
	trends := []trendModel{
		{}, {drift: 0.02}, {drift: 0.5}, {drift: 30}, {drift: 1e9},
		{turn: 0.002, damping: 0.95, drift: 0.01},
		{turn: 0.03, damping: 0.9, drift: 0.05},
		{turn: 0.3, damping: 0.8, drift: 0.3},
		{turn: 4, damping: 0.7, drift: 3},
	}
	for _, level := range levels {
		for _, model := range trends {
			model.noise = level[0]
			model.shock = level[1]
			models = append(models, model)
		}
	}
	return models
}()

// trendSteps is the number of latest steps that the filters read.
const trendSteps = 400

// A trendState is a level, a slope and a drift.
type trendState struct{ level, slope, drift float64 }

func (s *trendState) advance(damping float64) {
	s.level += s.slope + s.drift
	s.slope *= damping
}

func (s *trendState) correct(gain *trendState, miss float64) {
	s.level += gain.level * miss
	s.slope += gain.slope * miss
	s.drift += gain.drift * miss
}

// A covariance is that of a trendState, whose parts are named by their initials.
type covariance struct{ ll, ls, ld, ss, sd, dd float64 }

func (p covariance) advanced(m *trendModel) covariance {
	return covariance{
		ll: p.ll + p.ss + p.dd + 2*(p.ls+p.ld+p.sd) + m.shock,
		ls: m.damping * (p.ls + p.ss + p.sd),
		ld: p.ld + p.sd + p.dd,
		ss: m.damping*m.damping*p.ss + m.turn,
		sd: m.damping * p.sd,
		dd: p.dd,
	}
}

// An update is what a Kalman filter does at one step, whatever the values are.
type update struct {
	gain                   trendState
	precision, logVariance float64 // of the error
	damping                float64
}

// A schedule holds every model's updates, and the covariances after them: [step][model].
type schedule struct {
	updates     [trendSteps][]update
	covariances [trendSteps][]covariance
}

var trendSchedule = sync.OnceValue(func() *schedule {
	s := &schedule{}
	for _, m := range trendModels {
		p := covariance{ll: m.noise, ss: m.turn / (1 - m.damping*m.damping), dd: m.drift}
		s.covariances[0] = append(s.covariances[0], p)
		for t := 1; t < trendSteps; t++ {
			p = p.advanced(&m)
			variance := p.ll + m.noise
			k := trendState{p.ll / variance, p.ls / variance, p.ld / variance}
			p = covariance{
				ll: p.ll - k.level*p.ll, ls: p.ls - k.level*p.ls, ld: p.ld - k.level*p.ld,
				ss: p.ss - k.slope*p.ls, sd: p.sd - k.slope*p.ld, dd: p.dd - k.drift*p.ld,
			}
			s.updates[t] = append(s.updates[t], update{k, 1 / variance, math.Log(variance), m.damping})
			s.covariances[t] = append(s.covariances[t], p)
		}
	}
	return s
})

// A trendFit is every model's filter at the end of a series.
type trendFit struct {
	values  []float64
	states  []trendState
	squares []float64 // of the standardised errors
	weights []float64 // the posterior probabilities
	best    int
}

func fitTrend(values []float64) *trendFit {
	const temper = 0.7 // no model is true, so the likelihood counts for less
	values = latest(values, trendSteps)
	n := len(trendModels)
	f := &trendFit{values: values, states: make([]trendState, n), squares: make([]float64, n), weights: make([]float64, n)}
	for i := range f.states {
		f.states[i].level = values[0]
	}
	logVariances := make([]float64, n)
	count := 0.0
	for t := 1; t < len(values); t++ {
		if !math.IsNaN(values[t]) {
			count++
		}
		f.step(trendSchedule().updates[t], values[t], logVariances)
	}
	for i := range f.weights {
		f.weights[i] = -temper * (count*math.Log(f.squares[i]+1e-300) + logVariances[i]) / 2
	}
	f.best = floats.MaxIdx(posterior(f.weights))
	return f
}

// step takes every filter through one value.
func (f *trendFit) step(updates []update, y float64, logVariances []float64) {
	states := f.states[:len(updates)]
	if math.IsNaN(y) {
		for i := range states {
			states[i].advance(updates[i].damping)
		}
		return
	}
	squares := f.squares[:len(updates)]
	logVariances = logVariances[:len(updates)]
	for i := range updates {
		u := &updates[i]
		s := states[i]
		s.advance(u.damping)
		miss := y - s.level
		s.correct(&u.gain, miss)
		states[i] = s
		squares[i] += miss * miss * u.precision
		logVariances[i] += u.logVariance
	}
}

// errors returns the best model's standardised error at each step.
func (f *trendFit) errors() []float64 {
	errors := slices.Repeat([]float64{math.NaN()}, len(f.values))
	s := trendState{level: f.values[0]}
	for t := 1; t < len(errors); t++ {
		u := &trendSchedule().updates[t][f.best]
		s.advance(u.damping)
		if miss := f.values[t] - s.level; !math.IsNaN(miss) {
			s.correct(&u.gain, miss)
			errors[t] = miss * math.Sqrt(u.precision)
		}
	}
	return errors
}

// DampedTrend averages the forecasts of a grid of trend models, each by how well it explains the trimmed values.
func DampedTrend(values []float64, horizon int) *Forecast {
	const negligible = 0.02
	fit := fitTrend(values)
	unit, count := errorSize(fit.errors())
	f := newForecast(horizon, count)
	origin := fit.states[fit.best].level
	total := 0.0
	for i, weight := range fit.weights {
		if weight < negligible {
			continue
		}
		total += weight
		model := &trendModels[i]
		s := fit.states[i]
		p := trendSchedule().covariances[len(fit.values)-1][i]
		variance := unit * unit * fit.squares[i] / (fit.squares[fit.best] + 1e-300)
		for h := range horizon {
			s.advance(model.damping)
			p = p.advanced(model)
			rise := s.level - origin
			f.Centers[h] += weight * rise
			f.Spreads[h] += weight * (rise*rise + variance*(p.ll+model.noise))
		}
	}
	for h := range horizon {
		rise := f.Centers[h] / total
		f.Centers[h] = origin + rise
		f.Spreads[h] = math.Sqrt(max(f.Spreads[h]/total-rise*rise, 0))
	}
	return f
}
