package series

import "math"

// Heading returns the level that a series of so many steps reaches by the end of the horizon, if it is moving steadily
// one way and isn't slowing down, and otherwise NaN. It takes values in their own units, since a logarithm hides slowing.
func (d *Design) Heading(steps int, value func(step int) float64) float64 {
	const (
		agreeing = 0.9 // the share of the changes that must go one way
		unslowed = 0.8 // the least ratio of the latest stretch's change to that of the one before
	)
	// The last three stretches are compared. A decay that keeps its pace over two can't reach its floor in one more.
	width := min(max(d.Horizon, 12), steps/3)
	for _, season := range d.Seasons {
		if whole := (width + season - 1) / season * season; 3*whole <= steps {
			width = whole
		}
	}
	var change, count [2]float64 // the latest stretch first
	var level, rises float64
	for back := range 2 * width {
		y := value(steps - 1 - back)
		if rise, stretch := y-value(steps-1-back-width), back/width; !math.IsNaN(rise) {
			change[stretch], count[stretch] = change[stretch]+rise, count[stretch]+1
			if rise != 0 {
				rises += math.Copysign(1, rise)
			}
			if stretch == 0 {
				level += y
			}
		}
	}
	latest, earlier := change[0]/count[0], change[1]/count[1]
	if min(count[0], count[1]) < 3 || math.Abs(rises) < (2*agreeing-1)*(count[0]+count[1]) || !(latest/earlier >= unslowed) {
		return math.NaN()
	}
	return level/count[0] + latest*(float64(width-1)/2+float64(d.Horizon))/float64(width)
}
