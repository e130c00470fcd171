package ensemble

import (
	"slices"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/bayes"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A Predictor takes tiles through every member. It belongs to one goroutine.
type Predictor struct {
	Format
	calibration *Calibration
	members     []memberPass
	// records holds the tile's pool field by field, and rows holds it row by row.
	records []kernel.Vec
	rows    kernel.Matrix
	length  int
}

type memberPass struct {
	*Member
	pass      *nn.Pass
	posterior *bayes.Predictor
}

// NewPredictor allocates the buffers for one goroutine.
func (e *Ensemble) NewPredictor() *Predictor {
	p := &Predictor{Format: e.Format(), calibration: e.Calibration}
	for _, m := range e.Members {
		member := memberPass{Member: m, pass: m.net.NewPass()}
		if m.Posterior != nil {
			member.posterior = m.Posterior.NewPredictor(m.net, m.weights)
		}
		p.members = append(p.members, member)
		for k := range m.net.Head.Components {
			if !slices.Contains(m.Pruned, k) {
				p.length += p.size()
			}
		}
	}
	p.records = kernel.NewVecs(kernel.RoundUp(p.length, 8))
	p.rows = kernel.Matrix{Data: make([]float32, len(p.records)*kernel.Lanes), Row: len(p.records), Col: 1}
	return p
}

// Forward predicts for 1 to 64 rows of data.
func (p *Predictor) Forward(data *nn.Data, rows []int32) {
	records := p.records
	for i := range p.members {
		m := &p.members[i]
		m.pass.Load(data, rows)
		m.pass.Forward(m.weights, nn.Predicting)
		records = p.record(records, i)
	}
	kernel.Transpose(p.rows, kernel.Tile(p.records), len(p.records), kernel.RoundUp(len(rows), 8))
	for lane := range rows {
		pool := p.Pool(lane)
		for record := pool; len(record) > 0; record = record[p.size():] {
			_, _, doubts, _ := p.split(record)
			for t, doubt := range doubts {
				if doubts[t] = 0; doubt > 0 {
					p.widen(record, t, doubt)
				}
			}
		}
		if p.calibration != nil {
			p.Calibrate(pool, *p.calibration)
		}
	}
}

// record writes a member's components to records, and returns the room that is left.
func (p *Predictor) record(records []kernel.Vec, member int) []kernel.Vec {
	// A member's weights could all be 0 once some are pruned.
	const leastWeight = 1e-20
	m, c := &p.members[member], p.targets
	mixture, components := m.pass.Mixture(), m.net.Head.Components
	var doubts []kernel.Vec
	if m.posterior != nil {
		doubts = m.posterior.Variances(m.pass)
	}
	for k := range components {
		if slices.Contains(m.Pruned, k) {
			continue
		}
		kernel.Fill(records[memberField:][:1], float32(member))
		kernel.Scale(records[weightField:][:1], mixture.Weight()[k:], float32(m.Share), leastWeight)
		fields, pair := records[firstCenter:], 3*c
		for t := range c {
			fields[t], fields[c+t] = mixture.Center(t)[k], mixture.Scale(t)[k]
			if doubts != nil {
				fields[2*c+t] = doubts[t*components+k]
			}
			for s := 0; s < t && mixture.Correlated(); s++ {
				fields[pair], pair = mixture.Factor(t, s)[k], pair+1
			}
		}
		records = records[p.size():]
	}
	return records
}

// Pool returns the prediction for one of Forward's rows. It is valid until the next Forward.
func (p *Predictor) Pool(lane int) Pool { return p.rows.Data[lane*p.rows.Row:][:p.length] }

// Constant sets j, apart from its Transforms, to the prediction of an ensemble that has no inputs.
func Constant(e *Ensemble, j *dist.Joint) {
	p := e.NewPredictor()
	p.Forward(nn.NewData(1, 0, 0, false), []int32{0})
	p.Unpack(j, p.Pool(0))
}
