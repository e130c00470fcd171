package predict

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/folds"
	"github.com/mixden/mixden/internal/plaintext"
	"github.com/mixden/mixden/internal/schema"
	"github.com/mixden/mixden/table"
)

// A Dependence widens the rows that have no neighbours among the training rows, in time or in a cluster, by what such
// rows showed when they were held out. Each part is nil if it wasn't measured.
type Dependence struct {
	Time     *Wander   `json:"time,omitempty"`
	Clusters *Clusters `json:"clusters,omitempty"`
}

// A Wander says how far the targets stray from the prediction outside the period that a time input covered.
type Wander struct {
	Input int `json:"input"`
	// Stops is what had best stand still outside the period.
	Stops schema.Stop `json:"stops,omitempty"`
	// Variances has each target's added latent variance, Horizon seconds outside the period.
	Horizon   float64   `json:"horizon"`
	Variances []float64 `json:"variances"`
}

// Growth returns the multiple of the Variances that is due so many seconds outside the period. Half of it grows with
// the distance, as a random walk's variance does, and half with its root, for a level that partly forgets.
func (w *Wander) Growth(seconds float64) float64 {
	const most = 100
	distance := seconds / w.Horizon
	if !(distance > 0) {
		return 0
	}
	return min((distance+math.Sqrt(distance))/2, most)
}

// Clusters lists the combinations of some inputs that the training rows had.
type Clusters struct {
	Inputs []int `json:"inputs"`
	// Keys holds the upper half of each combination's folds.Key, in order.
	Keys []uint32 `json:"keys"`
	// Variances has each target's added latent variance for any other combination.
	Variances []float64 `json:"variances"`
}

// NewClusters returns the Clusters with the given keys, which are in order.
func NewClusters(inputs []int, keys []uint64, variances []float64) *Clusters {
	c := &Clusters{Inputs: inputs, Variances: variances}
	for _, key := range keys {
		c.Keys = append(c.Keys, uint32(key>>32))
	}
	return c
}

// With returns the Dependence of a model that has also trained on some raw rows: [input][row].
func (d Dependence) With(columns [][]float64) Dependence {
	if d.Clusters == nil || len(columns) == 0 {
		return d
	}
	more := *d.Clusters
	more.Keys = slices.Clone(more.Keys)
	raw := make([]float64, len(columns))
	for row := range columns[0] {
		more.Keys = append(more.Keys, more.key(schema.Row(raw, columns, row)))
	}
	slices.Sort(more.Keys)
	more.Keys = slices.Compact(more.Keys)
	d.Clusters = &more
	return d
}

func (c *Clusters) key(raw []float64) uint32 { return uint32(folds.Key(raw, c.Inputs) >> 32) }

func (c *Clusters) has(raw []float64) bool {
	_, found := slices.BinarySearch(c.Keys, c.key(raw))
	return found
}

// Check returns an error unless a Dependence that was read from a file fits a schema.
func (d Dependence) Check(s *schema.Schema) error {
	inputs := s.Encoder.Inputs
	noInput := func(i int) bool { return i < 0 || i >= len(inputs) }
	unfit := func(variances []float64) bool {
		return len(variances) != len(s.Transforms) || slices.Min(variances) < 0 || slices.Max(variances) > 1e30
	}
	if w := d.Time; w != nil {
		if noInput(w.Input) || inputs[w.Input].Kind != table.Time || !(w.Horizon > 0) || unfit(w.Variances) {
			return errors.New("its widening for later rows doesn't fit its columns")
		}
	}
	if c := d.Clusters; c != nil && (slices.ContainsFunc(c.Inputs, noInput) || unfit(c.Variances)) {
		return errors.New("its clusters don't fit its columns")
	}
	return nil
}

// Describe returns a sentence for each kind of row that is widened.
func (d Dependence) Describe(inputs []schema.Input) (sentences []string) {
	if w := d.Time; w != nil && slices.Max(w.Variances) > 0 {
		sentences = append(sentences, fmt.Sprintf("later rows were harder to predict than the held-out ones, "+
			"so the spread grows once %q is outside the training period", inputs[w.Input].Name))
	}
	if c := d.Clusters; c != nil {
		var names []string
		for _, input := range c.Inputs {
			names = append(names, inputs[input].Name)
		}
		sentences = append(sentences, fmt.Sprintf("the rows come in %d clusters that agree on %s; "+
			"a row of a new cluster gets a wider spread than the held-out ones", len(c.Keys), plaintext.List(names)))
	}
	return sentences
}

// SetDependence gives the model a Dependence, and stops what that says to.
func (m *Model) SetDependence(d Dependence) {
	m.Dependence = d
	if w := d.Time; w != nil {
		m.Encoder = *m.Encoder.Stopping(w.Input, w.Stops, m.Encoder.Inputs[w.Input].Time.Last)
	}
}

// widenBeyond adds the latent variance that a raw row calls for by lying outside the training period or its clusters.
func (w *Worker) widenBeyond(a Answer, raw []float64) {
	m := w.model
	wander, clusters := m.Dependence.Time, m.Dependence.Clusters
	drift := m.driftVariance(raw)
	var growth float64
	if wander != nil {
		period, at := m.Encoder.Inputs[wander.Input].Time, raw[wander.Input]
		growth = wander.Growth(max(at-period.Last, period.First-at))
	}
	newCluster := clusters != nil && !clusters.has(raw)
	for target := range m.Transforms {
		variance := drift
		if growth > 0 {
			// The Wander was measured on lone networks, so a pool's own doubt is already a part of it.
			variance += max(growth*wander.Variances[target]-float64(w.members.MeanDoubt(a.Pool, target)), 0)
		}
		if newCluster {
			variance += clusters.Variances[target]
		}
		w.members.Widen(a.Pool, target, float32(variance))
	}
}
