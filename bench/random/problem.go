package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/table"
)

// A problem is a random table whose truth is known.
type problem struct {
	noise       noise
	shape, kind string
	train, test []row
	categories  int // the number of leading inputs that are categories
}

// A row's inputs are numbers, or the numbers of levels.
type row struct {
	inputs   []float64
	truth    parameters
	y        float64
	censored bool
}

const (
	testRows = 400
	levels   = 4
)

var (
	shapes = []string{"linear", "linear", "curved"}
	kinds  = []string{"normal", "uniform", "skewed", "categories", "idle"}
)

func newProblem(seed uint64) *problem {
	rng := rand.New(rand.NewPCG(seed, 1))
	p := &problem{
		noise: noises[seed%uint64(len(noises))],
		shape: shapes[rng.IntN(len(shapes))],
		kind:  kinds[rng.IntN(len(kinds))],
	}
	n := int(math.Exp(between(rng, math.Log(15), math.Log(20_000))))
	active := 1 + rng.IntN(min(8, n/12))
	inputs := active
	switch {
	case p.kind == "idle":
		inputs += min(20, n/15)
	case p.kind == "categories" && n >= 40:
		p.categories = (active + 1) / 2
	}
	rows := make([]row, n+testRows)
	for i := range rows {
		rows[i].inputs = p.drawInputs(rng, inputs)
	}
	typical, effect := p.noise.typical(rng)
	locations := p.effects(rng, rows, active)
	zeros := p.effects(rng, rows, active)
	for i := range rows {
		rows[i].truth = parameters{typical[location] + effect*locations[i], typical[spread], typical[odds] + 0.7*zeros[i]}
		rows[i].y = p.noise.law(rows[i].truth, rng).Rand()
	}
	p.train, p.test = rows[:n], rows[n:]
	if p.noise.censored {
		p.endStudy(between(rng, 0.5, 0.9))
	}
	return p
}

func (p *problem) drawInputs(rng *rand.Rand, n int) []float64 {
	inputs := make([]float64, n)
	for j := range inputs {
		switch {
		case j < p.categories:
			inputs[j] = float64(rng.IntN(levels))
		case p.kind == "uniform":
			inputs[j] = between(rng, 0, 3.5)
		case p.kind == "skewed":
			inputs[j] = math.Exp(0.5*rng.NormFloat64()) / 0.6
		default:
			inputs[j] = rng.NormFloat64()
		}
	}
	return inputs
}

// effects returns a random function of the active inputs for each row, with mean 0 and variance 1.
func (p *problem) effects(rng *rand.Rand, rows []row, active int) []float64 {
	effects := make([]float64, len(rows))
	for j := range active {
		slope := rng.NormFloat64()
		bend := rng.NormFloat64()
		byLevel := [levels]float64{0, slope, bend, rng.NormFloat64()}
		for i, r := range rows {
			switch x := r.inputs[j]; {
			case j < p.categories:
				effects[i] += byLevel[int(x)]
			case p.shape == "curved":
				effects[i] += slope*x + bend*math.Sin(1.5*x+r.inputs[(j+1)%active])
			default:
				effects[i] += slope * x
			}
		}
	}
	mean, sd := stat.MeanStdDev(effects, nil)
	floats.AddConst(-mean, effects)
	floats.Scale(1/sd, effects)
	return effects
}

// endStudy censors the training rows at the time by which a share of them has ended.
func (p *problem) endStudy(share float64) {
	var times []float64
	for _, r := range p.train {
		times = append(times, r.y)
	}
	slices.Sort(times)
	end := times[int(share*float64(len(times)))]
	for i := range p.train {
		r := &p.train[i]
		r.censored = r.y > end
		r.y = min(r.y, end)
	}
}

func (p *problem) String() string {
	return fmt.Sprintf("%s, %s, %d %s inputs, %d rows", p.noise.name, p.shape, len(p.train[0].inputs), p.kind,
		len(p.train))
}

// table returns rows as mixden gets them.
func (p *problem) table(rows []row) (*table.Table, error) {
	var columns []*table.Column
	add := func(name string, value func(r row) float64) {
		values := make([]float64, len(rows))
		for i, r := range rows {
			values[i] = value(r)
		}
		columns = append(columns, table.Numbers(name, values))
	}
	for j := range rows[0].inputs {
		name := fmt.Sprint("x", j)
		if j >= p.categories {
			add(name, func(r row) float64 { return r.inputs[j] })
			continue
		}
		var texts []string
		for _, r := range rows {
			texts = append(texts, fmt.Sprint("level ", r.inputs[j]))
		}
		columns = append(columns, table.Categories(name, texts))
	}
	add("y", func(r row) float64 { return r.y })
	if p.noise.censored {
		add("alive", func(r row) float64 { return map[bool]float64{true: 1}[r.censored] })
	}
	return table.New(columns...)
}
