package classical

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A Season is a period, and the profile that a panel's series share in it. It is stored in the model file.
type Season struct {
	Period int `json:"period"`
	// Shared is how far each phase lies above the level: as a share of it if Relative, and else in the values' units.
	// It is empty if too few series showed the season.
	Shared   []float64 `json:"shared,omitempty"`
	Relative bool      `json:"relative,omitempty"`
	// Spread is the usual distance of a series' own profile from Shared.
	Spread float64 `json:"spread,omitempty"`
}

// Check says what is wrong with a season that was read from a file.
func (s Season) Check() error {
	if s.Period < 2 || s.Period > 1e6 || len(s.Shared) != 0 && len(s.Shared) != s.Period {
		return errors.New("a season's profile doesn't fit its period")
	}
	return nil
}

// profile returns the shared profile on a scale, for a series at some level, and the variance of the series' own around
// it.
func (s Season) profile(scale Scale, level float64) (profile []float64, variance float64) {
	if len(s.Shared) == 0 {
		return nil, 0
	}
	y := scale.From(level)
	at := func(swing float64) float64 {
		if s.Relative {
			swing = y * max(swing, -0.99)
		}
		if scale.kind != linear {
			swing = max(swing, -0.99*y)
		}
		if scale.kind == logit {
			swing = min(swing, 0.9*(scale.Ceiling-y))
		}
		return scale.To(y+swing) - level
	}
	profile = make([]float64, s.Period)
	for phase, swing := range s.Shared {
		profile[phase] = at(swing)
	}
	floats.AddConst(-stat.Mean(profile, nil), profile)
	return profile, math.Pow(at(s.Spread), 2)
}

// Share returns the seasons with the profiles that some series have in common. They were decomposed with the same
// periods. Relative profiles suit a target that is never negative.
func Share(seasons []Season, all []*Decomposition, relative bool) []Season {
	const fewest = 3
	shared := make([]Season, len(seasons))
	for i, season := range seasons {
		shared[i] = Season{Period: season.Period}
		var profiles [][]float64
		for _, d := range all {
			if profile := d.inValues(d.own[i], relative); profile != nil {
				profiles = append(profiles, profile)
			}
		}
		if len(profiles) >= fewest {
			shared[i].Relative = relative
			shared[i].average(profiles)
		}
	}
	return shared
}

// inValues returns a profile in the units of Season.Shared, or nil if there is none.
func (d *Decomposition) inValues(profile []float64, relative bool) []float64 {
	level := d.scale.From(d.level)
	if profile == nil || relative && level <= 0 {
		return nil
	}
	swings := make([]float64, len(profile))
	for phase, z := range profile {
		swings[phase] = d.scale.From(d.level+z) - level
		if relative {
			swings[phase] /= level
		}
	}
	return swings
}

// average sets the shared profile to the trimmed mean of each phase, shrunk as far as chance could explain it.
func (s *Season) average(profiles [][]float64) {
	n := len(profiles)
	s.Shared = make([]float64, s.Period)
	column := make([]float64, n)
	var variance float64
	for phase := range s.Shared {
		for i, profile := range profiles {
			column[i] = profile[phase]
		}
		slices.Sort(column)
		s.Shared[phase] = stat.Mean(column[n/10:n-n/10], nil)
		variance += stat.Variance(column[n/50:n-n/50], nil) / float64(s.Period)
	}
	s.Spread = math.Sqrt(variance)
	if signal := stat.PopVariance(s.Shared, nil); signal > 0 {
		floats.Scale(max(1-variance/float64(n)/signal, 0), s.Shared)
	}
}
