package series

// A Clock says how far the local clock has been moved at each step, so that a season of
// whole days keeps to the time of day. Its zero value is a clock that is never moved.
type Clock struct {
	Day   int   // in steps
	Ahead []int // in steps, as far as any forecast is to reach
}

// Shown returns what the clock shows at a step, in steps.
func (c Clock) Shown(step int) int {
	if len(c.Ahead) == 0 {
		return step
	}
	return step + c.Ahead[min(max(step, 0), len(c.Ahead)-1)]
}

// Like returns the latest step up to an origin that is in the same phase of a period as a later step.
func (c Clock) Like(period, origin, step int) int {
	back := (step - origin + period - 1) / period * period
	if len(c.Ahead) == 0 || period%c.Day != 0 {
		return step - back
	}
	// A cycle may be an hour short, or lack the very hour that is wanted.
	for cycles := -1; cycles <= 2; cycles++ {
		wanted := c.Shown(step) - back - cycles*period
		like := wanted
		for range 2 {
			like += wanted - c.Shown(like)
		}
		if like <= origin && c.Shown(like) == wanted {
			return like
		}
	}
	return step - back
}

// Back returns the step in the same phase as another and lag steps before it, to the nearest whole period.
func (c Clock) Back(period, step, lag int) int { return c.Like(period, step-lag+(period-1)/2, step) }
