package pretrained

import "math"

// clean returns the values with their spikes damped, and with the history before each level shift moved to the level
// after it. The latest changes are left, since they may be either. The network also reads the values as they were.
func clean(memory *arena, values []float64, seenShare float64) []float64 {
	const (
		spike, shift = 3.5, 6 // in mean absolute changes: the sizes of which half is taken out
		undecided    = 2
	)
	cleaned := memory.clone(values)
	n := len(values)
	var typical float64
	for _, change := range changes(memory, values) {
		typical += math.Abs(change)
	}
	if n < 6 || typical == 0 {
		return cleaned
	}
	typical /= float64(n-1) * seenShare
	slope := meanSlope(values)
	cleaned[0] -= excess(values[0]-median(values[0], values[1]-slope, values[2]-2*slope), spike*typical)
	for t := 1; t < n-1; t++ {
		cleaned[t] -= excess(values[t]-median(values[t-1]+slope, values[t], values[t+1]-slope), spike*typical)
	}
	var moved float64
	for t := n - 2 - undecided; t >= 0; t-- {
		moved += excess(cleaned[t+1]-moved-cleaned[t]-slope, shift*typical)
		cleaned[t] += moved
	}
	return cleaned
}

// excess returns nearly all of a deviation far beyond the bound, and nearly none of one well within it.
func excess(deviation, bound float64) float64 {
	ratio := deviation / bound
	power := ratio * ratio * ratio
	power *= power
	return deviation * power / (1 + power)
}

func median(a, b, c float64) float64 { return max(min(a, b), min(max(a, b), c)) }
