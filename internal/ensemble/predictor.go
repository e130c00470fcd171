package ensemble

import (
	"cmp"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/nn"
)

// A Predictor takes tiles through every member. It belongs to one goroutine.
type Predictor struct {
	Format
	calibration  *Calibration
	extrapolator *extrapolator // nil if the ensemble has no Extrapolation
	members      []memberPass
	tile         *tile
	records      []kernel.Vec  // the tile, a component at a time
	rows         kernel.Matrix // their transpose: a Pool for each row
}

type memberPass struct {
	*Member
	pass  pass
	share float32 // of all the members'
}

// NewPredictor allocates the buffers for one goroutine.
func (e *Ensemble) NewPredictor() *Predictor {
	p := &Predictor{Format: e.Format(), calibration: cmp.Or(e.Calibration, &Calibration{Scale: 1}), tile: e.newTile()}
	for _, m := range e.Members {
		p.members = append(p.members, memberPass{m, m.model().newPass(), float32(m.Share / e.TotalShare())})
	}
	if e.Extrapolation != nil {
		p.extrapolator = e.Extrapolation.newExtrapolator(e.Inputs(), e.Targets())
	}
	p.records = kernel.NewVecs(kernel.RoundUp(len(p.tile.fields), 8))
	p.rows = kernel.Matrix{Data: make([]float32, len(p.records)*kernel.Lanes), Row: len(p.records), Col: 1}
	return p
}

// Forward predicts for 1 to 64 rows of data.
func (p *Predictor) Forward(data *nn.Data, rows []int32) {
	p.gather(data, rows)
	p.tile.widen(p.calibration)
	p.tile.markMasses()
	size := p.size()
	for field := range size {
		vecs := p.tile.field(field)
		for k := range vecs {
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
	x := p.extrapolator
	outside := x.needed(data, rows)
	for i, m := range p.members {
		if outside && !m.model().extrapolates() {
			mixture, doubts := m.pass.forward(x.nearest, x.lanes[:len(rows)])
			p.tile.set(i, mixture, doubts, m.share)
			p.tile.add(i, p.center(0), x.moves)
		} else {
			mixture, doubts := m.pass.forward(data, rows)
			p.tile.set(i, mixture, doubts, m.share)
		}
		if outside {
			p.tile.add(i, p.doubt(0), x.doubts)
		}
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

// Each visits the latent distribution of the first target for each of the rows, with its place among them. The
// mixture is valid until the next visit.
func (e *Ensemble) Each(data *nn.Data, rows []int32, visit func(i int, latent dist.Mixture)) {
	p := e.NewPredictor()
	joint := dist.Joint{Transforms: make([]*dist.Transform, e.Targets())}
	var latent dist.Mixture
	for from := 0; from < len(rows); from += kernel.Lanes {
		tile := rows[from:min(from+kernel.Lanes, len(rows))]
		p.Forward(data, tile)
		for lane := range tile {
			p.Unpack(&joint, p.Pool(lane))
			latent = joint.MarginalInto(latent.Components, 0)
			visit(from+lane, latent)
		}
	}
}
