package schema

import (
	"fmt"
	"math"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/table"
)

// Learned is a Schema, and what else training needs of the table that it came from.
type Learned struct {
	Schema
	Targets []*Target
	// Monotone lists the inputs with which the targets rise, or fall.
	Monotone []nn.Monotone
	LeftOut  []Omission
	// Notes has a sentence for each thing about the targets that the user should know.
	Notes []string

	meanWeight float64
}

// Encode returns usable rows as training reads them. The weights of the whole table have a mean of 1.
func (l *Learned) Encode(rows *Rows, threads int) *nn.Data {
	return l.encode(rows, l.Targets, l.meanWeight, threads)
}

// Admit readies the targets of t's rows for training. It checks them against the
// step, and censors each stray value, for which it returns a note.
func (l *Learned) Admit(t *table.Table, observed *Observed) (notes []string, err error) {
	for i, target := range l.Targets {
		name := l.Outcome.Targets[i].Name
		for row := range observed.Len() {
			y := observed.Exact(row, i)
			switch {
			case y < target.Fences.Low:
				observed.Low[i][row] = math.Inf(-1)
				observed.High[i][row] = target.Fences.Low
			case y > target.Fences.High:
				observed.Low[i][row] = target.Fences.High
				observed.High[i][row] = math.Inf(1)
			case target.stepGiven && offGrid(y-target.Origin, target.Step):
				return nil, fmt.Errorf("%s: %s is %v, which is not in steps of %v", t.Where(row), name, y, target.Step)
			default:
				continue
			}
			notes = append(notes, fmt.Sprintf("%s: %s is %v, over ten times as far out as any other value, "+
				"and counts only as lying beyond them all; correct it if it is a mistake", t.Where(row), name, y))
		}
	}
	return notes, nil
}
