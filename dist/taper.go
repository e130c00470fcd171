package dist

import (
	"errors"
	"math"

	"github.com/mixden/mixden/internal/kernel"
)

// taperDepth is the number of times that a taper divides the distance to its limit by e, before it gets there.
const taperDepth = 16

var taperSinh, taperTanh = math.Sinh(taperDepth), math.Tanh(taperDepth)

// A taper is the part of a Transform between a knee and a limit, where
//
//	y = limit + size·sinh(gain·(z - end)).
//
// That is an exponential approach to the limit, which joins the rest of the map at the knee with the same slope.
type taper struct {
	limit, size, gain float64
	// kneeAt and end are the latent points of the knee and of the limit.
	kneeAt, end float64
}

func (p *taper) latent(y float64) float64 { return p.end + math.Asinh((y-p.limit)/p.size)/p.gain }

// setLatents sets z to the latent point of each y that lies strictly between low and high.
func (p *taper) setLatents(z, y *kernel.Vec64, low, high float64) {
	const largest = 1e150 // whose square is finite
	var angles [1]kernel.Vec64
	for i := range y {
		angles[0][i] = clamp((y[i]-p.limit)/p.size, -largest, largest)
	}
	kernel.Asinh(angles[:], angles[:])
	for i := range y {
		if low < y[i] && y[i] < high {
			z[i] = p.end + angles[0][i]/p.gain
		}
	}
}

func (p *taper) value(z float64) float64 { return p.limit + p.size*math.Sinh(p.gain*(z-p.end)) }

func (p *taper) slope(y float64) float64 { return p.gain * math.Hypot(p.size, y-p.limit) }

// knees returns the values between which t has no taper.
func (t *Transform) knees() (low, high float64) {
	low, high = math.Inf(-1), math.Inf(1)
	if t.MinTaper > 0 && t.Min != nil {
		low = *t.Min + t.MinTaper
	}
	if t.MaxTaper > 0 && t.Max != nil {
		high = *t.Max - t.MaxTaper
	}
	return low, high
}

func (t *Transform) hasTapers() bool { return t.MinTaper > 0 || t.MaxTaper > 0 }

// taperAt returns the taper that y lies on or beyond, if there is one.
func (t *Transform) taperAt(y float64) (taper, bool) {
	if !t.hasTapers() {
		return taper{}, false
	}
	switch low, high := t.knees(); {
	case y < low:
		return t.taper(lower), true
	case y > high:
		return t.taper(upper), true
	}
	return taper{}, false
}

// taper returns the taper on one side, which t must have.
func (t *Transform) taper(side float64) taper {
	limit, length := t.Min, t.MinTaper
	if side == upper {
		limit, length = t.Max, t.MaxTaper
	}
	knee := *limit - side*length
	p := taper{limit: *limit, size: length / taperSinh, kneeAt: t.untaperedLatent(knee)}
	p.gain = t.untaperedSlope(knee) * taperTanh / length
	p.end = p.kneeAt + side*taperDepth/p.gain
	return p
}

// taperPiece returns the piece for the taper on one side, above point masses that take the given room.
func (t *Transform) taperPiece(side, shift float64) (p piece, kneeAt float64) {
	taper := t.taper(side)
	p = piece{form: tapered, level: taper.limit - t.Center, slope: taper.size, gain: taper.gain}
	p.anchor = taper.end + shift
	return p, taper.kneeAt + shift
}

func (t *Transform) validateTapers() error {
	if !finite(t.MinTaper, t.MaxTaper) || t.MinTaper < 0 || t.MaxTaper < 0 {
		return errors.New("a transform's tapers must be finite, and not negative")
	}
	if t.MinTaper > 0 && t.Min == nil || t.MaxTaper > 0 && t.Max == nil {
		return errors.New("a transform has a taper on a side that has no limit")
	}
	lowest, highest := t.limits()
	if low, high := t.knees(); low > min(high, highest) || high < lowest {
		return errors.New("a transform's tapers must fit between its limits")
	}
	return nil
}
