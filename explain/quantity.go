package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/plaintext"
	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

// A quantity is the number that is explained.
type quantity struct {
	name string
	of   func(dist.Mixture) float64
	// isValue is set if it is a value of the target, and not a spread or a chance.
	isValue bool
}

// quantityOf returns the quantity with the given name for one target.
func quantityOf(name string, target mixden.TargetInfo) (quantity, error) {
	classes := target.Transform.Classes
	if name == "" && len(classes) == 2 {
		name = classPrefix + classes[1]
	}
	level, ofClass := strings.CutPrefix(name, classPrefix)
	if len(classes) == 0 && !ofClass {
		return parseQuantity(name)
	}
	if len(classes) == 0 {
		return quantity{}, fmt.Errorf("target %q is a number, and has no class %q", target.Name, level)
	}
	class := slices.IndexFunc(classes, func(c string) bool { return table.Fold(c) == table.Fold(level) })
	if class < 0 || !ofClass {
		return quantity{}, fmt.Errorf("target %q is a class, so name the chance to explain, such as %s%s; its classes are %s",
			target.Name, classPrefix, classes[0], plaintext.List(classes))
	}
	chance := func(m dist.Mixture) float64 { return m.Prob(float64(class)) }
	return quantity{name: classPrefix + classes[class], of: chance}, nil
}

const classPrefix = "p_"

var statistics = map[string]func(dist.Mixture) float64{
	"mean":   dist.Mixture.Mean,
	"sd":     dist.Mixture.StdDev,
	"median": dist.Mixture.Median,
}

// functions are the quantities whose name is a prefix and then a number, which lies strictly between low and high.
var functions = []struct {
	prefix    string
	at        func(dist.Mixture, float64) float64
	low, high float64
}{
	{"q", dist.Mixture.Quantile, 0, 1},
	{"cdf_", dist.Mixture.CDF, math.Inf(-1), math.Inf(1)},
	{"survival_", dist.Mixture.Survival, math.Inf(-1), math.Inf(1)},
}

func parseQuantity(name string) (quantity, error) {
	name = cmp.Or(name, "mean")
	if of, ok := statistics[name]; ok {
		return quantity{name, of, name != "sd"}, nil
	}
	for _, f := range functions {
		text, ok := strings.CutPrefix(name, f.prefix)
		x, err := strconv.ParseFloat(text, 64)
		if ok && err == nil && f.low < x && x < f.high {
			of := func(m dist.Mixture) float64 { return f.at(m, x) }
			return quantity{f.prefix + string(query.Number(x)), of, f.prefix == "q"}, nil
		}
	}
	return quantity{}, fmt.Errorf("%q can't be explained; choose mean, sd, median, a quantile such as q0.95, "+
		"or a chance such as cdf_0, survival_100 or p_yes", name)
}
