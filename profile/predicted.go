package profile

import (
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// A Prediction has a distribution for each of some rows, as a mixden.Prediction does.
type Prediction interface {
	Len() int
	JointInto(dst *dist.Joint, row int)
	Novelty(row int) float64
}

// Predicted returns the numbers that stand for predictions in a Profile, under the names that predict gives them: each
// target's mean, or for a class the chance of each of the first 20 levels. It returns nil if there are no rows.
func Predicted(targets []string, p Prediction) []*table.Column {
	const mostClasses = 20
	var names []string
	var values [][]float64
	var joint dist.Joint
	var marginal dist.Mixture
	for row := range p.Len() {
		column := 0
		set := func(target int, kind, level string, value float64) {
			if row == 0 {
				names = append(names, targets[target]+kind+level)
				values = append(values, make([]float64, p.Len()))
			}
			values[column][row] = value
			column++
		}
		p.JointInto(&joint, row)
		for target, t := range joint.Transforms {
			marginal = joint.MarginalInto(marginal.Components, target)
			if len(t.Classes) == 0 {
				set(target, "_mean", "", marginal.Mean())
			}
			for class, level := range t.Classes[:min(len(t.Classes), mostClasses)] {
				set(target, "_p_", level, marginal.Prob(float64(class)))
			}
		}
	}
	var columns []*table.Column
	for i, name := range names {
		columns = append(columns, table.Numbers(name, values[i]))
	}
	return columns
}

// CountNovel returns the number of rows whose novelty is above 1.
func CountNovel(p Prediction) int {
	var novel int
	for row := range p.Len() {
		if p.Novelty(row) > 1 {
			novel++
		}
	}
	return novel
}
