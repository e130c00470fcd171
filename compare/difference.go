package compare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/score"
)

// A Difference sets one score of the two models side by side.
type Difference struct {
	// Score is "nll", which is of all the targets, or else the "crps", "rmse", "mae", "bias" or "coverage90" of one
	// Target. A class has "brier" in their place, and "crps" too if it is ordered; if it is the only target, its NLL
	// is named "log_loss". Censored or truncated rows leave only the NLL.
	Score  string  `json:"score"`
	Target string  `json:"target,omitempty"`
	A      float64 `json:"a"`
	B      float64 `json:"b"`
	// Difference is B - A, so it is negative where model B has less error. StdErr is its standard error, or 0 if the
	// rows are all of one group.
	Difference float64 `json:"difference"`
	StdErr     float64 `json:"se"`
	// Better is "a" or "b" if that model has less error by more than chance would give, and otherwise empty. For a slice
	// it allows for the number of slices. It is always empty for the bias and the coverage.
	Better string `json:"better,omitempty"`
}

// A metric is a score that is the mean of a value for each row, or the root of such a mean.
type metric struct {
	score, target string
	// of returns NaN for a row that lacks the target.
	of            func(*mixden.RowScores) float64
	root, isError bool
}

type targetMetric struct {
	score         string
	of            func(score.Row) float64
	root, isError bool
}

var (
	crps  = targetMetric{score: "crps", isError: true, of: func(r score.Row) float64 { return r.CRPS }}
	brier = targetMetric{score: "brier", isError: true, of: func(r score.Row) float64 { return r.Brier }}

	numberMetrics = []targetMetric{
		crps,
		{score: "rmse", isError: true, root: true, of: squaredError},
		{score: "mae", isError: true, of: func(r score.Row) float64 { return math.Abs(r.Median - r.Value) }},
		{score: "bias", of: func(r score.Row) float64 { return r.Mean - r.Value }},
		{score: "coverage90", of: func(r score.Row) float64 { return r.Coverage(0.9) }},
	}
)

func metricsOf(targets []mixden.TargetInfo, pairs []pair) []metric {
	nll := metric{score: "nll", of: func(r *mixden.RowScores) float64 { return r.NLL }, isError: true}
	if len(targets) == 1 && len(targets[0].Transform.Classes) > 0 {
		nll.score = "log_loss"
	}
	metrics := []metric{nll}
	if slices.ContainsFunc(pairs, func(p pair) bool { return p.a.Partial }) {
		return metrics
	}
	for target, info := range targets {
		for _, m := range targetMetricsOf(info.Transform) {
			of := func(r *mixden.RowScores) float64 {
				if math.IsNaN(r.Targets[target].Value) {
					return math.NaN()
				}
				return m.of(r.Targets[target])
			}
			metrics = append(metrics, metric{m.score, info.Name, of, m.root, m.isError})
		}
	}
	return metrics
}

func targetMetricsOf(t *dist.Transform) []targetMetric {
	switch {
	case len(t.Classes) == 0:
		return numberMetrics
	case t.Ordered:
		return []targetMetric{crps, brier}
	}
	return []targetMetric{brier}
}

// differences tests each metric that some of the pairs have, at the given level.
func differences(metrics []metric, pairs []pair, level float64) []Difference {
	var all []Difference
	for _, m := range metrics {
		scored := slices.DeleteFunc(slices.Clone(pairs), func(p pair) bool { return math.IsNaN(m.of(p.a) + m.of(p.b)) })
		if len(scored) > 0 {
			all = append(all, m.difference(scored, level))
		}
	}
	return all
}

func (m metric) difference(pairs []pair, level float64) Difference {
	var meanA, meanB score.Estimate
	for _, p := range pairs {
		meanA.Add(m.of(p.a), p.a.Weight)
		meanB.Add(m.of(p.b), p.a.Weight)
	}
	d := Difference{Score: m.score, Target: m.target}
	var slopeA, slopeB float64
	d.A, slopeA = m.finish(meanA.Mean())
	d.B, slopeB = m.finish(meanB.Mean())
	d.Difference = d.B - d.A

	clusters := clusterMeans(pairs, func(p pair) float64 { return slopeB*m.of(p.b) - slopeA*m.of(p.a) })
	d.StdErr = clusters.StdErr()
	if !m.isError || clusters.count < 2 {
		return d
	}
	margin := d.StdErr * distuv.StudentsT{Sigma: 1, Nu: float64(clusters.count - 1)}.Quantile(1-level/2)
	if d.Difference > margin {
		d.Better = "a"
	} else if d.Difference < -margin {
		d.Better = "b"
	}
	return d
}

// finish turns a mean into the score. It also returns the score's derivative, for the delta method.
func (m metric) finish(mean float64) (value, slope float64) {
	if !m.root || mean == 0 {
		return mean, 1
	}
	return math.Sqrt(mean), 0.5 / math.Sqrt(mean)
}

// clustered is an Estimate whose rows are the means of clusters.
type clustered struct {
	score.Estimate
	count int
}

func clusterMeans(pairs []pair, value func(pair) float64) clustered {
	type sums struct{ weight, value float64 }
	var clusters []sums
	places := make(map[int]int, len(pairs))
	for _, p := range pairs {
		place, seen := places[p.cluster]
		if !seen {
			place = len(clusters)
			places[p.cluster] = place
			clusters = append(clusters, sums{})
		}
		clusters[place].weight += p.a.Weight
		clusters[place].value += p.a.Weight * value(p)
	}
	result := clustered{count: len(clusters)}
	for _, c := range clusters {
		result.Add(c.value/c.weight, c.weight)
	}
	return result
}

func squaredError(r score.Row) float64 { return (r.Mean - r.Value) * (r.Mean - r.Value) }
