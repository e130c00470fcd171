package dist

import "math"

// Warp compresses both tails of a target: z = (asinh(u) - Shift) / Gain for Low ≤ u ≤ High.
//
// Beyond Low and High the map goes on along its tangent. No tail is cut off, yet all moments are finite for both
// kernels, and a wide component of tiny weight cannot dominate the mean.
type Warp struct {
	Shift float64 `json:"shift"`
	Gain  float64 `json:"gain"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// latent returns z for u, given the nearest point between Low and High, and the asinh of that.
func (w *Warp) latent(u, end, angle float64) float64 {
	if u != end {
		angle += (u - end) / coshAsinh(end)
	}
	return (angle - w.Shift) / w.Gain
}

func (w *Warp) angle(z float64) float64 { return w.Gain*z + w.Shift }

// standard returns u, given the angle and its sinh.
func (w *Warp) standard(angle, sinh float64) float64 {
	if w.Low <= sinh && sinh <= w.High {
		return sinh
	}
	return w.tangent(angle, sinh)
}

func (w *Warp) tangent(angle, sinh float64) float64 {
	end := clamp(sinh, w.Low, w.High)
	return end + (angle-math.Asinh(end))*coshAsinh(end)
}

func coshAsinh(u float64) float64 { return math.Sqrt(1 + u*u) }
