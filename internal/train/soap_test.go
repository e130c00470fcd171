package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/team"
)

var smallHead = nn.Head{
	Targets: 1, Components: 5, Kernel: "gaussian", Covariance: nn.Diagonal, Scale: "exp", ScaleFloor: 1e-3,
}

// The Gram matrix has a rank of 15 for its 41 rows, and eigenvalues that halve.
func TestRefreshingFindsTheEigenvectors(t *testing.T) {
	net := must(nn.New(nn.Spec{Inputs: nn.Inputs{Numbers: 40}, Activation: "relu", Head: smallHead}))
	s := newSOAP(net, newBases(net))
	layer := net.Dense[0]
	rng := rand.New(rand.NewPCG(1, 1))
	gradient := net.NewVector()
	g := mat.NewDense(layer.Rows, layer.Cols, nil)
	for i := range layer.Of(gradient) {
		gradient[i] = float32(rng.NormFloat64() * math.Pow(0.5, float64(i%layer.Cols)/2))
		g.Set(i/layer.Cols, i%layer.Cols, float64(gradient[i]))
	}
	s.sample(gradient, 1, 0)
	for range 60 {
		s.refresh(net.NewVector())
	}

	vectors := mat.NewDense(layer.Rows, layer.Rows, nil)
	vectors.Apply(func(i, j int, _ float64) float64 { return float64(s.bases[0].vectors.From(i, j).Data[0]) }, vectors)
	var overlaps, eigenvectors mat.Dense
	overlaps.Mul(vectors, vectors.T())
	for i := range layer.Rows {
		overlaps.Set(i, i, overlaps.At(i, i)-1)
	}
	if worst := mat.Norm(&overlaps, math.Inf(1)); worst > 1e-4 {
		t.Errorf("the basis is %g from orthonormal", worst)
	}
	var svd mat.SVD
	svd.Factorize(g, mat.SVDThin)
	svd.UTo(&eigenvectors)
	for i := range 5 {
		if cosine := mat.Dot(vectors.RowView(i), eigenvectors.ColView(i)); math.Abs(cosine) < 0.999 {
			t.Errorf("vector %d has a cosine of %g with its eigenvector", i, cosine)
		}
	}
}

// BenchmarkOptimizers times short runs on shapes of the default fit. SOAP's cost is its time beyond AdamW's.
func BenchmarkOptimizers(b *testing.B) {
	workers := team.New(1)
	defer workers.Close()
	sizes := []struct{ inputs, width, batch, steps int }{{8, 48, 64, 200}, {40, 48, 64, 200}, {20, 96, 256, 1000}}
	for _, size := range sizes {
		spec := nn.Spec{Inputs: nn.Inputs{Numbers: size.inputs}, Waves: 16, Frequency: 0.3, Activation: "silu"}
		spec.Hidden = []int{size.width, size.width}
		spec.Head = smallHead
		data := nn.NewData(1000, size.inputs, 1, false)
		for row := range data.Len() {
			for i := range data.Inputs(row) {
				data.Inputs(row)[i] = rand.Float32()
			}
			y := rand.Float32()
			data.SetCell(row, 0, y, y)
		}
		for _, name := range []string{"adamw", "soap"} {
			o := Options{Optimizer: name, Rate: 0.01, Beta2: 0.97, Batch: size.batch, Steps: size.steps, Round: size.steps}
			job := Job{Options: o, Net: must(nn.New(spec)), Data: data, Rows: data.Rows()}
			b.Run(fmt.Sprint(size, name), func(b *testing.B) {
				for b.Loop() {
					if err := New(job).Advance(b.Context(), workers); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
