package dist

import "math"

// form is the kind of function that a Transform is over one piece.
type form int

const (
	flat    form = iota // y = level
	linear              // y = level + slope (z - anchor)
	curved              // y = slope sinh(gain (z - anchor))
	tapered             // y = level + slope sinh(gain (z - anchor)), where level is a limit
)

// piece is a latent interval on which a Transform, before it rounds, is one elementary function. Its values are
// measured from the Transform's Center, so that a large offset costs no digits.
type piece struct {
	form                       form
	low, high                  float64
	level, slope, gain, anchor float64
	// floor and ceiling are the nearest edges of atoms, or knees of tapers, around a smooth piece.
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

// usualPieces is room for both limits with their tapers, a warp and two point masses.
const usualPieces = 11

// pieces appends the pieces of t to dst. They ascend and cover the latent line.
func (t *Transform) pieces(dst []piece, g grid) []piece {
	var buffer [4]float64
	from, shift := math.Inf(-1), 0.0
	for _, atom := range t.atoms(buffer[:0]) {
		low := t.bottom(g, atom)
		high := t.top(g, atom)
		dst = t.smoothPieces(dst, from, low, shift)
		dst = append(dst, piece{form: flat, low: low, high: high, level: atom - t.Center})
		from = high
		shift = t.shiftBelow(math.Nextafter(atom, math.Inf(1)))
	}
	return t.smoothPieces(dst, from, math.Inf(1), shift)
}

// smoothPieces appends the pieces between two neighbouring atoms.
func (t *Transform) smoothPieces(dst []piece, from, to, shift float64) []piece {
	start, end := from, to
	var below, above piece
	if t.MinTaper > 0 {
		below, start = t.taperPiece(lower, shift)
		start = clamp(start, from, to)
	}
	if t.MaxTaper > 0 {
		above, end = t.taperPiece(upper, shift)
		end = clamp(end, start, to)
	}
	dst = appendWhole(dst, below, from, start, shift)
	dst = t.untaperedPieces(dst, start, end, shift)
	return appendWhole(dst, above, end, to, shift)
}

// appendWhole appends a piece that runs from one corner to the next, unless it is empty.
func appendWhole(dst []piece, p piece, from, to, shift float64) []piece {
	if !(from < to) {
		return dst
	}
	p.low, p.high = from, to
	p.floor, p.ceiling = from, to
	p.shift = shift
	return append(dst, p)
}

func (t *Transform) untaperedPieces(dst []piece, from, to, shift float64) []piece {
	w := t.Warp
	if w == nil || !(from < to) {
		return appendWhole(dst, piece{form: linear, slope: t.Spread, anchor: shift}, from, to, shift)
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
		p.low, p.high = ends[i], ends[i+1]
		p.floor, p.ceiling = from, to
		p.shift = shift
		if p.low < p.high {
			dst = append(dst, p)
		}
	}
	return dst
}
