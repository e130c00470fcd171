package nn

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// A Block is one named matrix within the flat weights, stored row by row.
type Block struct {
	Name       string
	Offset     int
	Rows, Cols int
}

// Of returns the block's part of a vector that is laid out like the weights.
func (b Block) Of(flat []float32) []float32 { return flat[b.Offset:][:b.Rows*b.Cols] }

// Row returns one row of the block.
func (b Block) Row(flat []float32, i int) []float32 { return flat[b.Offset+i*b.Cols:][:b.Cols] }

// Matrix views the block, and whatever follows it, for kernel's products.
func (b Block) Matrix(flat []float32) kernel.Matrix {
	return kernel.Matrix{Data: flat[b.Offset:], Row: b.Cols, Col: 1}
}

// A Network says where each of a Spec's weights lies. It never changes.
type Network struct {
	Spec
	// Blocks lists all the weights, in order and without gaps.
	Blocks []Block
	// Dense has a matrix for each layer, the output layer last, with a row for
	// each of its inputs and a final row of biases.
	Dense []Block

	embedding embeddingLayout
	recurrent []Block
	norms     []Block
	count     int
}

// New lays out a network, or says what is wrong with its Spec.
func New(spec Spec) (*Network, error) {
	if err := spec.validate(); err != nil {
		return nil, err
	}
	n := &Network{Spec: spec}
	n.embedding = n.layOutEmbedding()
	width := n.layOutLSTM() + n.embedding.features
	for i, units := range append(slices.Clone(spec.Hidden), spec.Head.Outputs()+spec.rises()) {
		n.Dense = append(n.Dense, n.add(fmt.Sprint("dense.", i), width+1, units))
		if spec.BatchNorm && i < len(spec.Hidden) {
			n.norms = append(n.norms, n.add(fmt.Sprint("norm.", i), normRows, units))
		}
		width = units
	}
	if n.count > MaxWeights || n.embedding.features > 4*MaxWidth || width > 4*MaxWidth {
		return nil, fmt.Errorf(
			"the network would have %d weights, %d input features and %d outputs; the limits are %d, %d and %[5]d", n.count,
			n.embedding.features, width, MaxWeights, 4*MaxWidth)
	}
	return n, nil
}

func (n *Network) add(name string, rows, cols int) Block {
	b := Block{name, n.count, rows, cols}
	n.Blocks = append(n.Blocks, b)
	n.count += rows * cols
	return b
}

// Count returns the number of weights.
func (n *Network) Count() int { return n.count }

// NewVector returns zeros laid out like the weights: Count of them, and then
// the padding that the kernels need, which stays zero.
func (n *Network) NewVector() []float32 {
	return kernel.Floats(kernel.NewVecs(kernel.RoundUp(n.count+kernel.Width, kernel.Lanes) / kernel.Lanes))
}

// NewWeights returns random starting weights, with which the network predicts
// about the same broad mixture for every row, spread over the given rows' targets.
func (n *Network) NewWeights(rng *rand.Rand, data *Data, rows []int32) []float32 {
	w := n.NewVector()
	n.initEmbedding(w, rng)
	n.initLSTM(w, rng)
	remembered := n.Dense[0].Rows - 1 - n.embedding.features
	fanIn := remembered + n.embedding.active
	for i, layer := range n.Dense {
		sd := activations[n.Activation].gain / math.Sqrt(float64(max(fanIn, 1)))
		if i == len(n.Hidden) {
			sd *= 0.02
		}
		fillNormal(layer.Of(w), rng, sd)
		fillNormal(layer.Row(w, layer.Rows-1), rng, sd/2)
		fanIn = layer.Cols
	}
	for _, norm := range n.norms {
		initNorm(norm, w)
	}
	n.initHead(w, data, rows)
	n.initRises(w)
	return w
}

func fillNormal(w []float32, rng *rand.Rand, sd float64) {
	for i := range w {
		w[i] = float32(sd * rng.NormFloat64())
	}
}

// initHead gives each point mass its share of the rows, and centres the other components on the rest, at evenly
// spaced quantiles of the first target. Taking whole rows keeps the centres where several targets really lie.
func (n *Network) initHead(w []float32, data *Data, rows []int32) {
	const sample = 2048
	h := &n.Head
	m := h.Components
	smooth := h.Smooth()
	last := n.Dense[len(n.Hidden)]
	bias := last.Row(w, last.Rows-1)

	var rest []int32
	counts := make([]float64, len(h.Masses))
	for i := range min(len(rows), sample) {
		row := rows[i*len(rows)/min(len(rows), sample)]
		if mass := data.MassAt(row, h.Masses); mass >= 0 {
			counts[mass]++
		} else {
			rest = append(rest, row)
		}
	}
	for i, count := range counts {
		bias[smooth+i] = float32(math.Log((count + 1) * float64(max(smooth, 1)) / float64(len(rest)+1)))
	}
	slices.SortStableFunc(rest, func(a, b int32) int { return cmp.Compare(data.Middle(a, 0), data.Middle(b, 0)) })
	for k := 0; k < smooth && len(rest) > 0; k++ {
		for t := range h.Targets {
			bias[(1+t)*m+k] = data.Middle(rest[(2*k+1)*len(rest)/(2*smooth)], t)
		}
	}
	start := scales[h.Scale].inverse(math.Pow(float64(max(smooth, 1)), -0.5/float64(h.Targets)))
	for i := range h.scaleBlocks() * m {
		bias[(1+h.Targets)*m+i] = float32(start)
	}
}

// Penalties returns each weight's coefficient λ in the penalty Σ λw²: l2 for
// the dense and LSTM layers, scaleL2 for the weights that feed the scales, and 0 for the
// biases, the embeddings and batch normalisation.
func (n *Network) Penalties(l2, scaleL2 float64) []float32 {
	lambda := n.NewVector()
	firstScale := (1 + n.Head.Targets) * n.Head.Components
	for i, layer := range n.Dense {
		for row := range layer.Rows - 1 {
			coefficients := layer.Row(lambda, row)
			for j := range coefficients {
				coefficients[j] = float32(l2)
				if i == len(n.Hidden) && j >= firstScale && j < firstScale+n.Head.scaleBlocks()*n.Head.Components {
					coefficients[j] = float32(scaleL2)
				}
			}
		}
	}
	for _, layer := range n.recurrent {
		for row := range layer.Rows {
			for j := range layer.Cols - 1 {
				layer.Row(lambda, row)[j] = float32(l2)
			}
		}
	}
	return lambda
}
