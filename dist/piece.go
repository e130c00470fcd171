package dist

import "math"

// form is the kind of function that a Transform is over one piece.
type form int

const (
	flat   form = iota // y = level
	linear             // y = level + slope (z - anchor)
	curved             // y = level + slope sinh(gain (z - anchor))
)

// piece is a latent interval on which a Transform, before it rounds, is one elementary function. Its values are
// measured from the Transform's Center, so that a large offset costs no digits.
type piece struct {
	form                       form
	low, high                  float64
	level, slope, gain, anchor float64
	// floor and ceiling are the edges of the atoms around a smooth piece, between which the map has no corner.
	floor, ceiling float64
	// shift is the latent room taken by the point masses below.
	shift float64
}

// at returns the piece's value and derivative at z.
func (p *piece) at(z float64) (value, slope float64) {
	switch p.form {
	case flat:
		return p.level, 0
	case linear:
		return p.level + p.slope*(z-p.anchor), p.slope
	}
	sinh := math.Sinh(p.gain * (z - p.anchor))
	return p.level + p.slope*sinh, p.slope * p.gain * coshAsinh(sinh)
}

// usualPieces is room for both limits, a warp and two point masses.
const usualPieces = 9

// pieces appends the pieces of t to dst. They ascend and cover the latent line.
func (t *Transform) pieces(dst []piece, g grid) []piece {
	var buffer [4]float64
	from, shift := math.Inf(-1), 0.0
	for _, atom := range t.atoms(buffer[:0]) {
		low, high := t.bottom(g, atom), t.top(g, atom)
		dst = t.smoothPieces(dst, from, low, shift)
		dst = append(dst, piece{form: flat, low: low, high: high, level: atom - t.Center})
		from, shift = high, t.shiftBelow(math.Nextafter(atom, math.Inf(1)))
	}
	return t.smoothPieces(dst, from, math.Inf(1), shift)
}

// smoothPieces appends the pieces between two neighbouring atoms.
func (t *Transform) smoothPieces(dst []piece, from, to, shift float64) []piece {
	if !(from < to) {
		return dst
	}
	w := t.Warp
	if w == nil {
		return append(dst, piece{form: linear, low: from, high: to, slope: t.Spread, anchor: shift, floor: from, ceiling: to, shift: shift})
	}
	tangent := func(u float64) piece {
		z := (math.Asinh(u)-w.Shift)/w.Gain + shift
		return piece{form: linear, level: t.Spread * u, slope: t.Spread * w.Gain * coshAsinh(u), anchor: z}
	}
	parts := [...]piece{
		tangent(w.Low),
		{form: curved, slope: t.Spread, gain: w.Gain, anchor: shift - w.Shift/w.Gain},
		tangent(w.High),
	}
	ends := [...]float64{from, clamp(parts[0].anchor, from, to), clamp(parts[2].anchor, from, to), to}
	for i, p := range parts {
		p.floor, p.ceiling, p.shift = from, to, shift
		if p.low, p.high = ends[i], ends[i+1]; p.low < p.high {
			dst = append(dst, p)
		}
	}
	return dst
}
