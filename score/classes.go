package score

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden/dist"
)

// A ClassRow is the predicted chance of each class, beside the index of the class that was observed.
type ClassRow struct {
	Chances []float64
	Class   int
	Weight  float64
}

// NewClassRow returns the row for a prediction of a class, whose Transform names the classes, and the observed class y.
func NewClassRow(m dist.Mixture, y, weight float64) ClassRow {
	return ClassRow{Chances: appendChances(nil, m), Class: int(y), Weight: weight}
}

// appendChances appends the chance of each of m's classes, if it has any.
func appendChances(dst []float64, m dist.Mixture) []float64 {
	if m.Transform == nil {
		return dst
	}
	for class := range m.Transform.Classes {
		dst = append(dst, m.Prob(float64(class)))
	}
	return dst
}

// LogLoss returns the negative logarithm of the observed class's chance. That chance counts as at least 1e-15.
func (r ClassRow) LogLoss() float64 { return -math.Log(max(r.Chances[r.Class], 1e-15)) }

// Brier returns the squared error of the chances, summed over the classes. With two classes it is halved, as is
// usual, which makes it the squared error of either one's chance.
func (r ClassRow) Brier() float64 {
	var sum float64
	for class, chance := range r.Chances {
		miss := chance - indicator(class == r.Class)
		sum += miss * miss
	}
	if len(r.Chances) == 2 {
		return sum / 2
	}
	return sum
}

// ClassSummary holds the scores of a target whose values are classes.
type ClassSummary struct {
	// LogLoss and Brier are the weighted means of the ClassRow methods.
	LogLoss float64 `json:"log_loss"`
	Brier   float64 `json:"brier"`
	// Accuracy is the share of rows whose class was the likeliest.
	Accuracy float64 `json:"accuracy"`
	// AUC is the chance that a row of a class is given more of a chance of that class than another row is. It is the
	// plain mean over the classes that occur, and 0.5 if only one does.
	AUC float64 `json:"auc"`
	// OneClass is set if the rows are all of one class, and so can't show whether classes are told apart.
	OneClass bool `json:"one_class,omitempty"`
	// Reliability has the bins that hold rows, among ten of equal width. With two classes it bins the chance of the
	// second, and with more the chance of every class.
	Reliability []Bin `json:"reliability"`
}

// A Bin sets similar chances beside how often they came true.
type Bin struct {
	Rows      int     `json:"rows"`
	Predicted float64 `json:"predicted"`
	Observed  float64 `json:"observed"`
	// StdErr is the standard error of Observed, if the chances are right.
	StdErr float64 `json:"se"`
}

// Classes scores rows that all have the same classes. With no rows, the result is zero.
func Classes(rows []ClassRow) ClassSummary {
	if len(rows) == 0 {
		return ClassSummary{}
	}
	var logLoss, brier, accuracy Estimate
	for _, row := range rows {
		logLoss.Add(row.LogLoss(), row.Weight)
		brier.Add(row.Brier(), row.Weight)
		accuracy.Add(indicator(floats.MaxIdx(row.Chances) == row.Class), row.Weight)
	}
	return ClassSummary{
		LogLoss:     logLoss.Mean(),
		Brier:       brier.Mean(),
		Accuracy:    accuracy.Mean(),
		AUC:         meanAUC(rows),
		OneClass:    !slices.ContainsFunc(rows, func(row ClassRow) bool { return row.Class != rows[0].Class }),
		Reliability: reliability(rows),
	}
}

func meanAUC(rows []ClassRow) float64 {
	counts := make([]int, len(rows[0].Chances))
	for _, row := range rows {
		counts[row.Class]++
	}
	var areas []float64
	for class, count := range counts {
		if 0 < count && count < len(rows) {
			areas = append(areas, auc(rows, class))
		}
	}
	if areas == nil {
		return 0.5
	}
	return stat.Mean(areas, nil)
}

// auc returns the area under the ROC curve of one class against the rest.
func auc(rows []ClassRow, class int) float64 {
	chances := make([]float64, len(rows))
	belongs := make([]bool, len(rows))
	weights := make([]float64, len(rows))
	for i, row := range rows {
		chances[i] = row.Chances[class]
		belongs[i] = row.Class == class
		weights[i] = row.Weight
	}
	if floats.HasNaN(chances) {
		return math.NaN()
	}
	stat.SortWeightedLabeled(chances, belongs, weights)
	truePositives, falsePositives, _ := stat.ROC(nil, chances, belongs, weights)
	return integrate.Trapezoidal(falsePositives, truePositives)
}

func reliability(rows []ClassRow) []Bin {
	const count = 10
	var sums [count]struct {
		rows                int
		predicted, observed Estimate
		variance            float64 // of the weighted sum of the outcomes
	}
	for _, row := range rows {
		for class, chance := range row.Chances {
			if class == 0 && len(row.Chances) == 2 || !(chance >= 0) {
				continue
			}
			sum := &sums[min(int(chance*count), count-1)]
			sum.rows++
			sum.predicted.Add(chance, row.Weight)
			sum.observed.Add(indicator(class == row.Class), row.Weight)
			sum.variance += row.Weight * row.Weight * chance * max(1-chance, 0)
		}
	}
	var bins []Bin
	for _, sum := range sums {
		if sum.rows > 0 {
			stdErr := math.Sqrt(sum.variance) / sum.observed.w
			bins = append(bins, Bin{sum.rows, sum.predicted.Mean(), sum.observed.Mean(), stdErr})
		}
	}
	return bins
}
