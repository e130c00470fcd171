package mixden

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/mixden/mixden/internal/feature"
)

// infers reports whether the fit finds the targets' rules and shapes itself.
func (c *Config) infers() bool { return !c.plain() && c.Model != "bayes" }

// fitTargets gives each target its transform.
func (f *fitting) fitTargets() error {
	names := f.model.Targets()
	rules, err := f.rulesFor(names)
	if err != nil {
		return err
	}
	f.targets, f.model.saved.Transforms, f.model.saved.Notes = nil, nil, nil
	for i, name := range names {
		if f.infers() {
			f.fenceIn(i)
		}
		target, err := feature.NewTarget(f.rows.exacts(i), f.rows.bounds(i), feature.Rules(rules[i]), f.infers())
		if err == nil {
			shape := feature.Linear
			if f.infers() {
				shape = target.Shapes()[0]
			}
			err = target.Shape(cmp.Or(f.Transform, shape))
		}
		if err != nil {
			return fmt.Errorf("target %q: %w", name, err)
		}
		f.targets, f.model.saved.Transforms = append(f.targets, target), append(f.model.saved.Transforms, &target.Transform)
	}
	f.noteTheUnseen()
	return nil
}

// noteTheUnseen says where censoring or truncation leaves the distribution's shape unknown.
func (f *fitting) noteTheUnseen() {
	const guess = "the shape of the distribution there is a guess"
	o, least, greatest := f.rows, math.Inf(1), math.Inf(-1)
	if o.from != nil && !math.IsInf(slices.Min(o.from), 0) {
		f.notef("no row could be seen below %v, and %s", slices.Min(o.from), guess)
	}
	if o.to != nil && !math.IsInf(slices.Max(o.to), 0) {
		f.notef("no row could be seen above %v, and %s", slices.Max(o.to), guess)
	}
	for row, low := range o.low[0] {
		if high := o.high[0][row]; !math.IsInf(high-low, 0) {
			least, greatest = min(least, low), max(greatest, high)
		}
	}
	var below, above float64
	for row, low := range o.low[0] {
		if high := o.high[0][row]; math.IsInf(low, 0) && high <= least {
			below++
		} else if math.IsInf(high, 0) && low >= greatest {
			above++
		}
	}
	if rows := float64(len(o.weights)); below > 0.05*rows && least <= greatest {
		f.notef("%.0f%% of the rows are only known to lie below %v, and %s", 100*below/rows, least, guess)
	}
	if rows := float64(len(o.weights)); above > 0.05*rows && least <= greatest {
		f.notef("%.0f%% of the rows are only known to lie above %v, and %s", 100*above/rows, greatest, guess)
	}
}

func (f *fitting) notef(format string, args ...any) {
	f.model.saved.Notes = append(f.model.saved.Notes, fmt.Sprintf(format, args...))
}

// fenceIn censors a target's stray values: each still counts, but only as lying
// beyond all the others. Taken as it is, one typing error would move every mean.
func (f *fitting) fenceIn(target int) {
	exact := f.rows.exacts(target)
	low, high := feature.Fences(exact)
	for row, y := range exact {
		switch {
		case y < low:
			f.rows.low[target][row], f.rows.high[target][row] = math.Inf(-1), low
		case y > high:
			f.rows.low[target][row], f.rows.high[target][row] = high, math.Inf(1)
		default:
			continue
		}
		f.notef("%s: %s is %v, over ten times as far out as any other value, and counts only as lying beyond them all; correct it if it is a mistake",
			f.roles.table.Where(row), f.model.Targets()[target], y)
	}
}

// exacts returns a target's values, with NaN where one is censored or missing.
func (o *observed) exacts(target int) []float64 {
	values := make([]float64, len(o.weights))
	for row := range values {
		values[row] = o.exact(row, target)
	}
	return values
}

// bounds returns values that a target can take although none was seen: the
// ends of its intervals, and those just past where it is censored or truncated.
func (o *observed) bounds(target int) (bounds []float64) {
	for row, low := range o.low[target] {
		if high := o.high[target][row]; low != high {
			if math.IsInf(high-low, 0) {
				low, high = math.Nextafter(low, high), math.Nextafter(high, low)
			}
			bounds = append(bounds, low, high)
		}
	}
	if o.from != nil {
		bounds = append(bounds, math.Nextafter(slices.Min(o.from), math.Inf(-1)), math.Nextafter(slices.Max(o.to), math.Inf(1)))
	}
	return slices.DeleteFunc(bounds, func(y float64) bool { return math.Abs(y) >= math.MaxFloat64 })
}
