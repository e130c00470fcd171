// Command random sets the default fit beside the textbook model on random problems whose truth is known.
//
//	go run ./bench/random [-first SEED] [-problems N] [-rows MOST] [-v]
//
// It prints the spread of three ratios, ours over the textbook's: the CRPS, and the errors of the mean and of the
// standard deviation. Then it names the worst problems.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/mixden/mixden"
)

// errors are means over the test rows. Those of the mean and the sd are in true standard deviations.
type errors struct{ crps, mean, sd float64 }

type result struct {
	name           string
	ours, textbook errors
	// chance is the error that even the best estimate of a mean has, for want of rows.
	chance float64
}

func main() {
	first := flag.Uint64("first", 1, "the seed of the first problem")
	problems := flag.Uint64("problems", 300, "the number of problems")
	most := flag.Int("rows", math.MaxInt, "skip problems with more rows than this")
	verbose := flag.Bool("v", false, "print every problem")
	flag.Parse()
	var results []result
	for seed := *first; seed < *first+*problems; seed++ {
		p := newProblem(seed)
		if len(p.train) > *most {
			continue
		}
		r, err := compare(p)
		if err != nil {
			log.Fatalf("problem %d (%v): %v", seed, p, err)
		}
		r.name = fmt.Sprintf("%d: %s", seed, r.name)
		if *verbose {
			fmt.Println(r)
		}
		results = append(results, r)
	}
	summarise(results)
}

func compare(p *problem) (result, error) {
	train, err := p.table(p.train)
	if err != nil {
		return result{}, err
	}
	test, err := p.table(p.test)
	if err != nil {
		return result{}, err
	}
	config := mixden.Config{Targets: []string{"y"}}
	if p.noise.censored {
		config.Censoring.Right = "alive"
	}
	model, err := mixden.Fit(context.Background(), train, config)
	if err != nil {
		return result{}, err
	}
	prediction, err := model.Predict(context.Background(), test)
	if err != nil {
		return result{}, err
	}
	textbook := fitTextbook(p)
	info := model.Info()
	return result{
		name:     fmt.Sprintf("%v (%s, transform %s)", p, info.Members[0].Name, info.Targets[0].Shape),
		ours:     p.score(func(i int) distribution { return prediction.At(i) }),
		textbook: p.score(func(i int) distribution { return textbook.predict(p.test[i]) }),
		chance:   1 / math.Sqrt(float64(len(p.train))),
	}, nil
}

// score takes the CRPS as twice the mean pinball loss at 19 levels, over the same draws from the truth for every model.
func (p *problem) score(predict func(row int) distribution) (e errors) {
	const quantiles, draws = 19, 20
	source := rand.NewPCG(1, 2)
	for i, r := range p.test {
		truth := p.noise.law(r.truth, source)
		predicted := predict(i)
		var outcomes [draws]float64
		for k := range outcomes {
			outcomes[k] = truth.Rand()
		}
		for k := range quantiles {
			level := float64(k+1) / (quantiles + 1)
			quantile := predicted.Quantile(level)
			for _, y := range outcomes {
				e.crps += 2 * max(level*(y-quantile), (level-1)*(y-quantile)) / (quantiles * draws * testRows)
			}
		}
		e.mean += math.Abs(predicted.Mean()-truth.Mean()) / truth.StdDev() / testRows
		e.sd += math.Abs(predicted.StdDev()-truth.StdDev()) / truth.StdDev() / testRows
	}
	return e
}

// ratios returns ours over the textbook's. An error of the textbook's that is smaller than chance allows is luck, and
// counts as the error of chance.
func (r result) ratios() errors {
	return errors{
		crps: r.ours.crps / r.textbook.crps,
		mean: r.ours.mean / max(r.textbook.mean, r.chance),
		sd:   r.ours.sd / max(r.textbook.sd, r.chance),
	}
}

// excess is above 1 if a ratio is past its goal.
func (r result) excess() float64 {
	ratios := r.ratios()
	return max((ratios.crps-1)/0.1, ratios.mean-1, ratios.sd-1)
}

func (r result) String() string {
	ratios := r.ratios()
	return fmt.Sprintf("CRPS %.3f  mean %.2f (%.3f)  sd %.2f (%.3f)  %s",
		ratios.crps, ratios.mean, r.ours.mean, ratios.sd, r.ours.sd, r.name)
}

func summarise(results []result) {
	fmt.Printf("%d problems\n%-20s%8s%8s%8s%8s%8s%8s%10s\n", len(results), "", "1%", "10%", "50%", "90%", "99%", "worst",
		"in goal")
	for _, measure := range []struct {
		name string
		goal float64
		of   func(result) float64
	}{
		{"CRPS", 1.1, func(r result) float64 { return r.ratios().crps }},
		{"mean's error", 2, func(r result) float64 { return r.ratios().mean }},
		{"sd's error", 2, func(r result) float64 { return r.ratios().sd }},
		{"mean's, with luck", 2, func(r result) float64 { return r.ours.mean / r.textbook.mean }},
		{"sd's, with luck", 2, func(r result) float64 { return r.ours.sd / r.textbook.sd }},
	} {
		var values []float64
		for _, r := range results {
			values = append(values, measure.of(r))
		}
		slices.Sort(values)
		fmt.Printf("%-20s", measure.name)
		for _, level := range []float64{0.01, 0.1, 0.5, 0.9, 0.99, 1} {
			fmt.Printf("%8.3g", stat.Quantile(level, stat.Empirical, values, nil))
		}
		fmt.Printf("%9.1f%%\n", 100*stat.CDF(measure.goal, stat.Empirical, values, nil))
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(b.excess(), a.excess()) })
	misses := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.excess() <= 1 })
	fmt.Printf("%d problems miss a goal. The worst ten:\n", len(misses))
	for _, r := range results[:min(10, len(results))] {
		fmt.Println(r)
	}
}
