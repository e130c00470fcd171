package glm

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/nn"
)

// A Model is a regression for each target. It is stored in the model file.
type Model struct {
	Inputs  nn.Inputs    `json:"inputs"`
	Targets []Regression `json:"targets"`
	// Masses holds the latent places of a single target's point masses.
	Masses []float64 `json:"masses,omitempty"`
	// Transform is set for a regression of counts, which needs it to place them on the latent line.
	Transform *dist.Transform `json:"transform,omitempty"`
	// Exposure is as in a Problem.
	Exposure *int `json:"exposure,omitempty"`
	// Correlation is the Cholesky factor of the correlations of several targets' noise, row by row to the diagonal.
	Correlation [][]float64 `json:"correlation,omitempty"`

	trend []Predictor
}

// A Regression predicts one target.
type Regression struct {
	Law        Law         `json:"law"`
	Predictors []Predictor `json:"predictors"`
}

// A Predictor is a linear function of some terms, with a Gaussian posterior.
type Predictor struct {
	Terms []Term `json:"terms,omitempty"`
	// Coefficients has the intercept, and then one for each column of each term.
	Coefficients []float64 `json:"coefficients"`
	// Root holds the columns, each down to the diagonal, of the upper triangular R for which RRᵀ is their covariance.
	Root []float32 `json:"root,omitempty"`
	// Bounds, if set, hold the predictor's mean. Far from the data, a scale would otherwise grow or vanish exponentially.
	Bounds *[2]float64 `json:"bounds,omitempty"`

	price float64 // the log prior odds against these terms
}

// RowsBelow returns about how many of the rows a latent regression expects below a point, for its first target.
func (m *Model) RowsBelow(data *nn.Data, z float64) (expected float64) {
	var center, logarithm float64
	var scratch []float64
	for row := range data.Len() {
		center, scratch = m.Targets[0].Predictors[location].At(data.Inputs(row), scratch)
		logarithm, scratch = m.Targets[0].Predictors[logScale].At(data.Inputs(row), scratch)
		expected += distuv.Normal{Mu: center, Sigma: math.Exp(logarithm)}.CDF(z)
	}
	return expected
}

// Trend returns a linear predictor of each target's latent centre. Classes have none.
func (m *Model) Trend() []Predictor { return m.trend }

// Name says what kind of regression the model is.
func (m *Model) Name() string {
	r := m.Targets[0]
	switch {
	case r.Law.Name == categorical:
		return "logistic regression"
	case r.Law.counts() && len(r.Predictors) > zeroOdds:
		return "zero-inflated " + r.Law.Name + " regression"
	case r.Law.amounts() && len(r.Predictors) > logFrequency:
		return "compound poisson-" + r.Law.Name + " regression"
	case r.Law.Name == signed:
		return "regression with normal noise"
	case r.Law.counts() || r.Law.amounts():
		return r.Law.Name + " regression"
	}
	return "regression with " + r.Law.Name + " noise"
}

// Latent reports whether the model's components may be moved along the latent line. Those of a count or of a total
// over an exposure stand for particular values.
func (m *Model) Latent() bool { return !m.Targets[0].Law.counts() && !m.Targets[0].Law.amounts() }

// Curved reports whether any location has a curve among its terms.
func (m *Model) Curved() bool {
	return slices.ContainsFunc(m.Targets, func(r Regression) bool {
		return slices.ContainsFunc(r.Predictors[location].Terms, func(t Term) bool { return t.Form == curve })
	})
}

// Coefficients returns their number.
func (m *Model) Coefficients() (n int) {
	for _, r := range m.Targets {
		n += r.columns()
	}
	return n
}

func (r *Regression) columns() (n int) {
	for _, p := range r.Predictors {
		n += len(p.Coefficients)
	}
	return n
}

// BendsBetween reports whether the predictor has a curve in an input in which two rows differ.
func (p *Predictor) BendsBetween(a, b []float32) bool {
	return slices.ContainsFunc(p.Terms, func(t Term) bool { return t.Form == curve && a[t.Input] != b[t.Input] })
}

// At returns the predictor's mean for a row of inputs. It also returns the row's columns, in scratch if that has room.
func (p *Predictor) At(inputs []float32, scratch []float64) (mean float64, columns []float64) {
	columns = appendRow(scratch[:0], p.Terms, inputs)
	mean = floats.Dot(columns, p.Coefficients)
	if p.Bounds != nil {
		mean = min(max(mean, p.Bounds[0]), p.Bounds[1])
	}
	return mean, columns
}

// Check says what is wrong with a predictor that was decoded from a file.
func (p *Predictor) Check(inputs nn.Inputs) error {
	columns := 1
	for i := range p.Terms {
		if err := p.Terms[i].check(inputs); err != nil {
			return err
		}
		columns += p.Terms[i].width()
	}
	if len(p.Coefficients) != columns || p.Root != nil && len(p.Root) != columns*(columns+1)/2 {
		return errors.New("a predictor's coefficients don't fit its terms")
	}
	return nil
}

// Check says what is wrong with a model that was decoded from a file.
func (m *Model) Check() error {
	targets := len(m.Targets)
	if targets == 0 || targets > nn.MaxTargets || len(m.Masses) > nn.MaxComponents {
		return errors.New("a regression has too few targets, or too many targets or point masses")
	}
	if m.Transform != nil && (m.Transform.Validate() != nil || !countable(m.Transform)) {
		return errors.New("a regression of counts has a transform that holds none")
	}
	if m.Exposure != nil && (*m.Exposure < 0 || *m.Exposure >= m.Inputs.Width()) {
		return errors.New("a regression's exposure is no input")
	}
	if targets > 1 && !m.fitsTogether() {
		return errors.New("the regressions of several targets don't fit together")
	}
	var errs []error
	for _, r := range m.Targets {
		if !m.allows(r) {
			return errors.New("a regression's law doesn't fit its predictors")
		}
		for _, p := range r.Predictors {
			if p.Root == nil {
				return errors.New("a predictor has no posterior")
			}
			errs = append(errs, p.Check(m.Inputs))
		}
	}
	return cmp.Or(errs...)
}

func (m *Model) fitsTogether() bool {
	for t, row := range m.Correlation {
		if len(row) != t+1 || !(row[t] > 0) {
			return false
		}
	}
	abnormal := slices.ContainsFunc(m.Targets, func(r Regression) bool { return r.Law.Name != normal })
	return len(m.Correlation) == len(m.Targets) && len(m.Masses) == 0 && !abnormal
}

// allows reports whether a regression has the shape and the predictors that its law takes.
func (m *Model) allows(r Regression) bool {
	shape := len(r.Law.Shape)
	predictors := len(r.Predictors)
	switch r.Law.Name {
	case poisson, negativeBinomial:
		return m.Transform != nil && shape <= 1 && (predictors == 1 || predictors == 2)
	case gamma, logNormal, signed:
		return shape == 2 && (predictors == 1 || predictors == 2)
	case categorical:
		return m.Transform == nil && predictors == len(m.Masses)-1
	case normal, weibull, skewed:
		return m.Transform == nil && shape == 0 && predictors == firstMass+len(m.Masses)
	}
	return r.Law.Name == mixture && m.Transform == nil && shape%3 == 0 && shape < 30 &&
		predictors == firstMass+len(m.Masses)
}

// correlate sets the Correlation from the rows' standardised residuals. One that isn't known counts as 0.
func (m *Model) correlate(data *nn.Data, rows []int32) {
	targets := len(m.Targets)
	if targets == 1 {
		return
	}
	rows = sample(rows, m.Coefficients(), mostRows)
	residuals := make([][]float64, targets)
	var scratch []float64
	for t, r := range m.Targets {
		residuals[t] = make([]float64, len(rows))
		for i, row := range rows {
			if low, high := data.Cell(int(row), t); high-low <= math.MaxFloat32 {
				var center, logarithm float64
				center, scratch = r.Predictors[location].At(data.Inputs(int(row)), scratch)
				logarithm, scratch = r.Predictors[logScale].At(data.Inputs(int(row)), scratch)
				weight := math.Sqrt(float64(data.Weight(int(row))))
				residuals[t][i] = weight * (float64(low+high)/2 - center) / math.Exp(logarithm)
			}
		}
		floats.Scale(1/cmp.Or(floats.Norm(residuals[t], 2), 1), residuals[t])
	}
	// Few rows can't tell so many correlations, so those shrink.
	keep := math.Sqrt(1 - min(max(float64(5*targets)/float64(len(rows))-0.2, 1e-12), 1))
	m.Correlation = make([][]float64, targets)
	for t := range residuals {
		floats.Scale(keep, residuals[t])
		left := 1.0
		for s := range t {
			entry := floats.Dot(residuals[t], residuals[s]) - floats.Dot(m.Correlation[t], m.Correlation[s][:s])
			entry /= m.Correlation[s][s]
			m.Correlation[t] = append(m.Correlation[t], entry)
			left -= entry * entry
		}
		m.Correlation[t] = append(m.Correlation[t], math.Sqrt(max(left, 1e-12)))
	}
}
