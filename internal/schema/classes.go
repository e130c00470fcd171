package schema

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// MaxClasses is the most classes that a target may have.
const MaxClasses = 500

// targetKind says whether a target is a number or a class. A column of text in which most rows have numbers is
// a number, so that the word among them is named as a mistake.
func (r *Roles) targetKind(claims *Claims, column *table.Column) table.Kind {
	if r.Classes || r.Ordered != nil || r.Levels != nil {
		return table.Category
	}
	if column.Kind() != table.Category {
		return table.Number
	}
	if _, err := claims.As(column, table.Number); err == nil {
		return table.Number
	}
	numeric := make([]bool, len(column.Levels()))
	for code, level := range column.Levels() {
		numeric[code] = isNumber(level)
	}
	numbers := 0
	for _, code := range column.Codes() {
		if code >= 0 && numeric[code] {
			numbers++
		}
	}
	if 10*numbers > 9*(column.Len()-column.Missing()) {
		return table.Number
	}
	return table.Category
}

// HasClasses reports whether the target is a class.
func (o *Outcome) HasClasses() bool { return len(o.Targets) > 0 && o.Targets[0].Kind == table.Category }

// checkClasses refuses what can't go with a target that is a class.
func (o *Outcome) checkClasses() error {
	for _, spec := range o.Targets {
		switch {
		case spec.Kind != table.Category:
		case len(o.Targets) > 1:
			return fmt.Errorf("column %q holds classes, and a class must be the only target; fit a model for each", spec.Name)
		case o.Censoring.Any():
			return fmt.Errorf("column %q holds classes, which can't be censored or truncated", spec.Name)
		}
	}
	return nil
}

// values returns a target's numbers, or the numbers of its classes. Until those are known, every class is 0.
func (o *Outcome) values(t *table.Table, column *table.Column) ([]float64, error) {
	if column.Kind() != table.Category {
		return column.Floats(), nil
	}
	numbers := map[string]float64{}
	for number, class := range o.Classes {
		numbers[classKey(class)] = float64(number)
	}
	byLevel := []float64{math.NaN()}
	for _, level := range column.Levels() {
		number, ok := numbers[classKey(level)]
		if !ok && o.Classes != nil {
			number = -1
		}
		byLevel = append(byLevel, number)
	}
	values := make([]float64, column.Len())
	for row, code := range column.Codes() {
		values[row] = byLevel[code+1]
		if values[row] < 0 {
			return nil, fmt.Errorf("%s: column %q: %q is none of the classes %s; correct it, or leave it blank",
				t.Where(row), column.Name(), column.Text(row), listed(o.Classes))
		}
	}
	return values, nil
}

// classKey is the same for spellings of one class, such as Yes and yes, or 1 and 1.0.
func classKey(class string) string {
	if number, err := strconv.ParseFloat(strings.TrimSpace(class), 64); err == nil {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return table.Fold(class)
}

func listed(classes []string) string {
	const most = 8
	if len(classes) > most {
		return strings.Join(classes[:most], ", ") + ", ..."
	}
	return strings.Join(classes, ", ")
}

// classCounts holds the number of rows with each spelling of a class.
type classCounts map[string]int

func (c classCounts) add(column *table.Column) error {
	rows := make([]int, len(column.Levels()))
	for _, code := range column.Codes() {
		if code >= 0 {
			rows[code]++
		}
	}
	for code, level := range column.Levels() {
		if rows[code] > 0 {
			c[level] += rows[code]
		}
	}
	if len(c) > MaxClasses {
		return fmt.Errorf("target %q has over %d different values, which is too many for classes; "+
			"if they are meant as numbers, write them as numbers", column.Name(), MaxClasses)
	}
	return nil
}

// classes returns the commonest spelling of each class. Numbers come in their order, and words in the alphabet's.
func (c classCounts) classes() []string {
	commonestFirst := func(a, b string) int { return cmp.Or(c[b]-c[a], cmp.Compare(a, b)) }
	byKey := map[string]string{}
	for _, spelling := range slices.SortedFunc(maps.Keys(c), commonestFirst) {
		key := classKey(spelling)
		byKey[key] = cmp.Or(byKey[key], spelling)
	}
	number := func(class string) float64 {
		if x, err := strconv.ParseFloat(class, 64); err == nil {
			return x
		}
		return math.Inf(1)
	}
	return slices.SortedFunc(maps.Values(byKey), func(a, b string) int {
		return cmp.Or(cmp.Compare(number(a), number(b)), cmp.Compare(classKey(a), classKey(b)))
	})
}

// tally returns the number of rows of each class, by its number.
func (c classCounts) tally(classes []string) Tally {
	byKey := map[string]float64{}
	for spelling, rows := range c {
		byKey[classKey(spelling)] += float64(rows)
	}
	t := Tally{Unit: 1}
	for number, class := range classes {
		t.push(float64(number), byKey[classKey(class)])
	}
	return t
}

// checkOrder says what is wrong with a list of ordered classes.
func checkOrder(classes []string) error {
	seen := map[string]bool{}
	for _, class := range classes {
		if class == "" || seen[classKey(class)] {
			return fmt.Errorf("--ordered lists %q twice, or a blank", class)
		}
		seen[classKey(class)] = true
	}
	return nil
}

// classTarget returns the target for some classes. Ordered ones are cells of a latent line, as ratings are. Others
// are each a point mass, so that their chances are a softmax.
func classTarget(classes []string, rows Tally, ordered, monotone, softmax bool) (*Target, error) {
	seen := rows.Where(func(y float64) bool { return rows.Counts[int(y)] > 0 })
	if len(seen.Values) < 2 {
		return nil, errors.New("every row has the same class, so there is nothing to learn")
	}
	if lone := rows.Where(func(y float64) bool { return rows.Counts[int(y)] == 1 }); len(lone.Values) > 10 &&
		2*float64(len(lone.Values)) > floats.Sum(rows.Counts) {
		return nil, errors.New("most rows have a value of their own, as ids and free text do, so they are no classes")
	}
	yesOrNo := len(classes) == 2 && !truth[classKey(classes[0])] && truth[classKey(classes[1])]
	if monotone && !ordered && !yesOrNo {
		return nil, errors.New("its classes have no order to rise in; give one with --ordered")
	}
	t := &Target{Summary: TargetSummary{Exact: rows}, Fences: noFences}
	t.Transform = dist.Transform{
		Spread:  1,
		Step:    1,
		Min:     new(0.0),
		Max:     new(rows.Max()),
		Classes: classes,
		Ordered: ordered,
	}
	if (ordered || monotone) && !softmax {
		t.Center, t.Spread = rows.MeanSD()
		return t, nil
	}
	t.onlyMasses = true
	for _, number := range rows.Values {
		t.PointMasses = append(t.PointMasses, massPlace(&t.Transform, number))
	}
	return t, nil
}

// classFingerprint returns the Fingerprint of rows whose classes have the given tally.
func classFingerprint(rows Tally) (sum uint64) {
	for i, number := range rows.Values {
		one := Observed{Low: [][]float64{{number}}, Weights: []float64{1}}
		sum += uint64(rows.Counts[i]) * one.Fingerprint()
	}
	return sum
}
