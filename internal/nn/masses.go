package nn

import (
	"errors"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/kernel"
)

// A point mass is a component whose centre and scale are fixed, so that only its weight is learned.
const (
	// MassWidth is the least latent width of the cell of a point mass.
	MassWidth = 1. / 1024
	// MassScale is the scale of its component, which lies wholly within that cell.
	MassScale = MassWidth / 32
)

// WithMasses returns the head with one more component for each of the latent points.
func (h Head) WithMasses(masses []float64) Head {
	h.Components = h.Smooth() + len(masses)
	h.Masses = masses
	return h
}

// Smooth returns the number of components that are no point masses. They come first.
func (h *Head) Smooth() int { return h.Components - len(h.Masses) }

func (h *Head) validateMasses() error {
	switch {
	case len(h.Masses) > 0 && h.Targets > 1:
		return errors.New("point masses have weights of their own for a single target only")
	case len(h.Masses) > h.Components:
		return errors.New("there are more point masses than components")
	case slices.ContainsFunc(h.Masses, func(z float64) bool { return math.Abs(z) > math.MaxFloat32 }):
		return errors.New("a point mass is out of range")
	}
	return nil
}

// fixMasses puts each point mass in its place, whatever the outputs say.
func (h *head) fixMasses() {
	if len(h.Masses) == 0 {
		return
	}
	first := h.Smooth()
	for i, z := range h.Masses {
		kernel.Fill(h.center.all[first+i:][:1], float32(z))
	}
	kernel.Fill(h.scale.all[first:], MassScale)
	clear(h.slope.all[first:])
}

// MassAt returns the index of the point mass that a row's target is on, or -1.
// A censored target whose cell holds a point mass counts as being on it.
func (d *Data) MassAt(row int32, masses []float64) int {
	low, high := d.Cell(int(row), 0)
	return slices.IndexFunc(masses, func(z float64) bool { return float64(low) < z && z < float64(high) })
}
