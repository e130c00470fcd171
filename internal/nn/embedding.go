package nn

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

const (
	waveFeatures = 4  // that each numeric input's waves are mixed down to
	lookupLevels = 64 // a category with more levels than this can have learned vectors
	lookupWidth  = 8
)

// embeddingLayout says how inputs become the first layer's features. Those are,
// in order: the mixed waves, the looked-up vectors, the numbers, the flags, and
// the one-hot categories.
//
// The waves are the periodic embeddings of Gorishniy et al. (2022), with the
// phase and the link to the raw input of Holzmüller et al. (2024).
type embeddingLayout struct {
	frequency, phase Block   // [Numbers][Waves]
	mix              Block   // [Numbers·waveFeatures][Waves]
	tables           []Block // [levels][lookupWidth] for each category; empty if it is one-hot

	features int
	learned  int // the leading features, which depend on weights
	active   int // features that aren't 0 in any one row
}

func (n *Network) layOutEmbedding() embeddingLayout {
	var e embeddingLayout
	in := n.Inputs
	if n.Waves > 0 && in.Numbers > 0 {
		e.frequency = n.add("waves.frequency", in.Numbers, n.Waves)
		e.phase = n.add("waves.phase", in.Numbers, n.Waves)
		e.mix = n.add("waves.mix", in.Numbers*waveFeatures, n.Waves)
		e.learned = e.mix.Rows
	}
	e.features = in.Numbers + in.Flags
	e.active = in.Numbers + in.Flags
	e.tables = make([]Block, len(in.Levels))
	for i, levels := range in.Levels {
		if n.Lookup && levels > lookupLevels && !slices.Contains(n.OneHot, i) {
			e.tables[i] = n.add(fmt.Sprint("lookup.", i), levels, lookupWidth)
			e.learned += lookupWidth
		} else {
			e.features += levels
			e.active++
		}
	}
	e.features += e.learned
	e.active += e.learned
	return e
}

func (n *Network) initEmbedding(w []float32, rng *rand.Rand) {
	e := &n.embedding
	fillNormal(e.frequency.Of(w), rng, n.Frequency)
	for i := range e.phase.Of(w) {
		e.phase.Of(w)[i] = rng.Float32() - 0.5
	}
	fillNormal(e.mix.Of(w), rng, 0.5/math.Sqrt(float64(max(n.Waves, 1))))
	for _, table := range e.tables {
		fillNormal(table.Of(w), rng, 0.05)
	}
}

// embedding holds the buffers of the embedding.
type embedding struct {
	features, delta    []kernel.Vec
	numbers, byNumbers []kernel.Vec // the part of each that is the numeric inputs
	waves, slopes      blocks       // [Numbers][Waves]
	byWave             []kernel.Vec
	levels             []float32 // 0, 1, 2, ...
}

func newEmbedding(n *Network) embedding {
	layout := &n.embedding
	numbers := n.Inputs.Numbers
	e := embedding{features: withOnes(layout.features), delta: kernel.NewVecs(layout.learned + numbers),
		waves: newBlocks(numbers, n.Waves), slopes: newBlocks(numbers, n.Waves), byWave: kernel.NewVecs(n.Waves + 1)}
	e.numbers = e.features[layout.learned:][:numbers]
	e.byNumbers = e.delta[layout.learned:]
	for level := range layout.features {
		e.levels = append(e.levels, float32(level))
	}
	return e
}

// mixOf returns the waveFeatures×Waves matrix that mixes one input's waves.
func (e *embeddingLayout) mixOf(flat []float32, input int) kernel.Matrix {
	return kernel.Matrix{Data: flat[e.mix.Offset+input*waveFeatures*e.mix.Cols:], Row: e.mix.Cols, Col: 1}
}

func (p *Pass) embed(weights []float32) {
	layout := &p.net.embedding
	e := &p.embedding
	in := p.net.Inputs
	direct := in.Numbers + in.Flags
	copy(e.features[layout.learned:], p.tile.inputs[:direct])
	for _, m := range p.net.Monotone {
		clear(e.features[layout.learned+m.Input:][:1]) // it acts through its ramps alone
	}
	if p.mode == Training && p.net.InputNoise > 0 {
		kernel.Jitter(e.numbers, &p.noise, float32(p.net.InputNoise))
	}
	for j := range layout.frequency.Rows {
		kernel.Waves(
			e.waves.at(j),
			e.slopes.at(j),
			&e.numbers[j],
			layout.frequency.Row(weights, j),
			layout.phase.Row(weights, j),
		)
		kernel.MatMul(kernel.Tile(e.features[j*waveFeatures:]), layout.mixOf(weights, j), kernel.Tile(e.waves.at(j)),
			waveFeatures, p.net.Waves, p.tile.lanes)
	}
	vectors := e.features[layout.mix.Rows:]
	hot := e.features[layout.learned+direct:]
	for i, table := range layout.tables {
		codes := &p.tile.inputs[direct+i]
		if table.Rows == 0 {
			kernel.OneHot(hot[:in.Levels[i]], codes, e.levels)
			hot = hot[in.Levels[i]:]
			continue
		}
		kernel.Lookup(vectors[:lookupWidth], codes, table.Of(weights))
		vectors = vectors[lookupWidth:]
	}
}

func (p *Pass) embedBackward(toInputs bool, weights, gradient []float32) {
	layout := &p.net.embedding
	e := &p.embedding
	waves := p.net.Waves
	for j := range layout.frequency.Rows {
		mixed := e.delta[j*waveFeatures:][:waveFeatures]
		byPhase := e.byWave[:waves]
		byInput := e.byWave[waves:]
		kernel.MatMul(kernel.Tile(byPhase), layout.mixOf(weights, j).T(), kernel.Tile(mixed), waves, waveFeatures,
			p.tile.lanes)
		kernel.Mul(byPhase, byPhase, e.slopes.at(j))
		if toInputs {
			frequencies := kernel.Matrix{Data: layout.frequency.Row(weights, j), Col: 1}
			kernel.MatMul(kernel.Tile(byInput), frequencies, kernel.Tile(byPhase), 1, waves, p.tile.lanes)
			kernel.Add(e.byNumbers[j:j+1], e.byNumbers[j:], byInput)
		}
		if gradient != nil {
			kernel.Sum(byPhase, layout.phase.Row(gradient, j))
			kernel.WeightedSum(byPhase, &e.numbers[j], layout.frequency.Row(gradient, j))
			for f := range mixed {
				kernel.WeightedSum(e.waves.at(j), &mixed[f], layout.mix.Row(gradient, j*waveFeatures+f))
			}
		}
	}
	byVector := e.delta[layout.mix.Rows:]
	codes := p.tile.inputs[p.net.Inputs.Numbers+p.net.Inputs.Flags:]
	for i, table := range layout.tables {
		if table.Rows == 0 || gradient == nil {
			continue
		}
		kernel.LookupBackward(byVector[:lookupWidth], &codes[i], table.Of(gradient))
		byVector = byVector[lookupWidth:]
	}
}
