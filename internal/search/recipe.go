package search

import (
	"math"
	"slices"
)

// replicas is the number of members that share a fold. With several, the
// held-out rows see an ensemble, which behaves quite unlike one network.
const replicas = 3

// manyRows is where a table starts to get larger batches and wider networks.
const manyRows = 2500

// A recipe is the size of everything in a search. It depends on the number of rows and the effort alone.
type recipe struct {
	width, components, batch int
	raceSteps, raceFolds     int
	cycles                   []int // the steps of each
	folds                    int
}

func between(x, low, high float64) int { return int(math.Round(min(max(x, low), high))) }

func recipeFor(rows int, effort float64) recipe {
	n := float64(rows)
	r := recipe{
		width: 48, components: 5, batch: 64,
		raceSteps: between(n/2, 100, 300),
		raceFolds: between(800/n, 1, 4),
		cycles:    cyclesOf(2000*effort, 50),
		folds:     between(2000/n, 2, 4),
	}
	if rows >= manyRows {
		r = recipe{
			width: 64, components: 6, batch: 256,
			raceSteps: between(3*math.Sqrt(n), 150, 800),
			raceFolds: 1,
			cycles:    cyclesOf(min(40*math.Sqrt(n), 30_000)*effort, min(n/256*4, 600)),
			folds:     between(6000/n, 1, 2),
		}
	}
	if rows >= 30_000 {
		r.width = 96
		r.components = 8
	}
	r.raceSteps = between(float64(r.raceSteps)*math.Sqrt(effort), 20, math.MaxInt32)
	r.folds = between(float64(r.folds)*min(effort, math.Sqrt(2*effort)), 1, 10)
	return r
}

// cyclesOf cuts about so many steps into cycles, down to the shortest that is wanted.
// Each is longer than all before it together, so that stopping after any wastes little.
func cyclesOf(total, shortest float64) (cycles []int) {
	for steps := total * 0.6; cycles == nil || steps >= shortest; steps /= 2.5 {
		cycles = slices.Insert(cycles, 0, max(int(steps), 10))
	}
	return cycles
}
