// Package novelty measures how far a row lies from the training rows.
//
// Distances are taken to the nearest of a few hundred prototypes, the k-means
// centres of the training inputs. Each input is scaled by how much the
// prediction moves with it, so a distance is about what the prediction could
// be wrong by, in latent units, for want of data.
package novelty

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
)

const (
	maxPrototypes = 128
	// mostKept is the most prototypes that With lets an index grow to.
	mostKept = 4 * maxPrototypes
	// fewestRows is the size of the smallest cluster that is kept, so that no prototype is someone's row.
	fewestRows = 3
	// A fit takes at most so many rows, and of a wide table at most so many cells.
	mostRows  = 8192
	mostCells = 1 << 22
)

// An Index is stored in the model file.
type Index struct {
	// Scales has a factor for each numeric input; 0 leaves that input out.
	Scales []float64 `json:"scales"`
	// Radius is the distance within which 99% of the training rows lie.
	Radius     float64 `json:"radius"`
	Prototypes int     `json:"prototypes"`

	centers []float32 // [prototype][input], scaled
}

// Fit indexes the given rows, which are in random order. slopes says how much
// the prediction moves for each unit of each numeric input, and is negative
// for an input that is to be left out.
func Fit(data *nn.Data, rows []int32, slopes []float64) *Index {
	return fitScaled(data, rows, scalesFor(slopes))
}

func fitScaled(data *nn.Data, rows []int32, scales []float64) *Index {
	width := len(scales)
	rows = rows[:min(len(rows), mostRows, max(mostCells/width, mostRows/16))]
	x := &Index{Scales: scales, Prototypes: min(maxPrototypes, max(len(rows)/(2*fewestRows), 1))}
	x.centers = make([]float32, x.Prototypes*width)
	for k, i := range rand.New(rand.NewPCG(0, 0)).Perm(len(rows))[:x.Prototypes] {
		x.addTo(x.centers[k*width:], data.Inputs(int(rows[i])), 1)
	}
	var distances []float64
	for range 4 {
		distances = x.improve(data, rows)
	}
	slices.Sort(distances)
	x.Radius = max(distances[len(distances)*99/100], 0.05)
	return x
}

// With returns the index that also knows some more rows, which are in random order. If it has too many prototypes
// then, it forgets the oldest.
func (x *Index) With(data *nn.Data, rows []int32) *Index {
	rows = rows[:min(len(rows), mostRows)]
	meter := x.NewMeter()
	novel := slices.DeleteFunc(slices.Clone(rows), func(row int32) bool {
		_, distance := meter.nearest(data.Inputs(int(row)))
		return distance <= x.Radius
	})
	if len(novel) < max(len(rows)/30, 2*fewestRows) {
		return x
	}
	grown := *x
	grown.centers = slices.Concat(x.centers, fitScaled(data, novel, x.Scales).centers)
	grown.Prototypes = min(len(grown.centers)/len(x.Scales), mostKept)
	grown.centers = grown.centers[len(grown.centers)-grown.Prototypes*len(x.Scales):]
	return &grown
}

// scalesFor gives every input some say, and all together at least half a latent unit's.
func scalesFor(slopes []float64) []float64 {
	scales := make([]float64, len(slopes))
	steepest := floats.Max(slopes)
	for j, slope := range slopes {
		if slope >= 0 {
			scales[j] = max(slope, 0.1*steepest, 1e-6)
		}
	}
	if norm := floats.Norm(scales, 2); norm > 0 {
		floats.Scale(min(max(norm, 0.5), 1.5)/norm, scales)
	}
	return scales
}

func (x *Index) addTo(center, inputs []float32, share float32) {
	for j, scale := range x.Scales {
		center[j] += share * float32(scale) * inputs[j]
	}
}

// improve takes one step of Lloyd's algorithm. It returns each row's distance
// from the centre that its cluster would have had without it.
func (x *Index) improve(data *nn.Data, rows []int32) []float64 {
	meter := x.NewMeter()
	width := len(x.Scales)
	nearest := make([]int, len(rows))
	distances := make([]float64, len(rows))
	sizes := make([]int, x.Prototypes)
	for i, row := range rows {
		nearest[i], distances[i] = meter.nearest(data.Inputs(int(row)))
		sizes[nearest[i]]++
	}
	centers := make([]float32, len(x.centers))
	for i, row := range rows {
		size := sizes[nearest[i]]
		x.addTo(centers[nearest[i]*width:], data.Inputs(int(row)), 1/float32(size))
		distances[i] *= float64(size) / max(float64(size-1), 1)
	}
	x.centers = x.centers[:0]
	for k, size := range sizes {
		if size >= min(fewestRows, slices.Max(sizes)) {
			x.centers = append(x.centers, centers[k*width:][:width]...)
		}
	}
	x.Prototypes = len(x.centers) / width
	return distances
}

// Tensors checks the index against the number of numeric inputs, and lists what the model file holds.
func (x *Index) Tensors(numbers int) ([]store.Slot, error) {
	if len(x.Scales) != numbers || numbers == 0 || x.Prototypes < 1 || x.Prototypes > mostKept || !(x.Radius > 0) {
		return nil, errors.New("its novelty index doesn't fit its inputs")
	}
	return []store.Slot{{Name: "novelty.prototypes", Shape: []int{x.Prototypes, numbers}, Float32: &x.centers}}, nil
}

// A Meter measures rows against an Index. It belongs to one goroutine.
type Meter struct {
	*Index
	// The prototypes lie across the lanes: columns is [input][prototype], with
	// a last row of -|centre|²/2. The row's dot product with a column is then
	// greatest for the nearest prototype.
	columns, closeness kernel.Matrix
	scaled             []float32
}

// NewMeter allocates the buffers for one goroutine.
func (x *Index) NewMeter() *Meter {
	width := len(x.Scales)
	lanes := kernel.RoundUp(x.Prototypes, kernel.Width)
	m := &Meter{
		Index:     x,
		columns:   kernel.Matrix{Data: make([]float32, (width+1)*lanes), Row: lanes, Col: 1},
		closeness: kernel.Matrix{Data: make([]float32, lanes), Col: 1},
		scaled:    make([]float32, width+1),
	}
	for k := range x.Prototypes {
		for j, c := range x.centers[k*width:][:width] {
			m.columns.Data[j*lanes+k] = c
			m.columns.Data[width*lanes+k] -= c * c / 2
		}
	}
	return m
}

func (m *Meter) nearest(inputs []float32) (prototype int, distance float64) {
	width := len(m.Scales)
	clear(m.scaled)
	m.addTo(m.scaled, inputs, 1)
	m.scaled[width] = 1
	kernel.MatMul(m.closeness, kernel.Matrix{Data: m.scaled, Col: 1}, m.columns, 1, width+1, m.columns.Row)
	best := m.closeness.Data[0]
	for k, closeness := range m.closeness.Data[:m.Prototypes] {
		if closeness > best {
			prototype, best = k, closeness
		}
	}
	for j, c := range m.centers[prototype*width:][:width] {
		distance += float64(m.scaled[j]-c) * float64(m.scaled[j]-c)
	}
	return prototype, math.Sqrt(distance)
}

// Measure returns a row's novelty, which is above 1 for about one training row
// in a hundred, and the latent variance that its distance calls for.
func (m *Meter) Measure(inputs []float32) (novelty, doubt float64) {
	_, distance := m.nearest(inputs)
	// Gentle at first, since ordinary rows stray past the radius too; in the end, the distance itself.
	const most = 3
	excess := max(distance-m.Radius, 0)
	sd := min(excess*excess/(excess+m.Radius+0.1), most)
	return distance / m.Radius, sd * sd
}
