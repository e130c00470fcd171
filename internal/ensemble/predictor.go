package ensemble

import (
	"cmp"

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
	tile        *tile
	records     []kernel.Vec  // the tile, a component at a time
	rows        kernel.Matrix // their transpose: a Pool for each row
}

type memberPass struct {
	*Member
	kept      []int
	share     float32 // of all the members'
	pass      *nn.Pass
	posterior *bayes.Predictor
}

// NewPredictor allocates the buffers for one goroutine.
func (e *Ensemble) NewPredictor() *Predictor {
	p := &Predictor{Format: e.Format(), calibration: cmp.Or(e.Calibration, &Calibration{Scale: 1}), tile: e.newTile()}
	for _, m := range e.Members {
		member := memberPass{Member: m, kept: m.kept(), share: float32(m.Share / e.TotalShare()), pass: m.net.NewPass()}
		if m.Posterior != nil {
			member.posterior = m.Posterior.NewPredictor(m.net, m.weights)
		}
		p.members = append(p.members, member)
	}
	p.records = kernel.NewVecs(kernel.RoundUp(len(p.tile.fields), 8))
	p.rows = kernel.Matrix{Data: make([]float32, len(p.records)*kernel.Lanes), Row: len(p.records), Col: 1}
	return p
}

// Forward predicts for 1 to 64 rows of data.
func (p *Predictor) Forward(data *nn.Data, rows []int32) {
	p.gather(data, rows)
	p.tile.widen(p.calibration)
	size := p.size()
	for field := range size {
		for k, vecs := 0, p.tile.field(field); k < len(vecs); k++ {
			if len(rows) == 1 {
				p.rows.Data[k*size+field] = vecs[k][0]
			} else {
				p.records[k*size+field] = vecs[k]
			}
		}
	}
	if len(rows) > 1 {
		kernel.Transpose(p.rows, kernel.Tile(p.records), len(p.records), kernel.RoundUp(len(rows), 8))
	}
}

// gather fills the tile with the members' mixtures, as yet uncalibrated.
func (p *Predictor) gather(data *nn.Data, rows []int32) {
	for i := range p.members {
		m := &p.members[i]
		switch {
		case m.record != nil:
			m.pass.Recall(m.record, m.firstRecorded, rows)
		case len(rows) == 1 && m.posterior == nil:
			m.pass.PredictRow(m.weights, data, rows[0])
		default:
			m.pass.Load(data, rows)
			m.pass.Forward(m.weights, nn.Predicting)
		}
		var doubts []kernel.Vec
		if m.posterior != nil {
			doubts = m.posterior.Variances(m.pass)
		}
		p.tile.set(i, m.kept, m.pass.Mixture(), doubts, m.share)
	}
	p.tile.compare(p.calibration.Ranges, p.records)
}

// Pool returns the prediction for one of Forward's rows. It is valid until the next Forward.
func (p *Predictor) Pool(lane int) Pool { return p.rows.Data[lane*p.rows.Row:][:len(p.tile.fields)] }

// Constant sets j, apart from its Transforms, to the prediction of an ensemble that has no inputs.
func Constant(e *Ensemble, j *dist.Joint) {
	p := e.NewPredictor()
	p.Forward(nn.NewData(1, 0, 0, false), []int32{0})
	p.Unpack(j, p.Pool(0))
}
