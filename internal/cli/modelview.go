package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/mixden/mixden"
)

// A modelView is what inspect says about a model, in the form of its JSON.
type modelView struct {
	mixden.Info
	*headline
}

// A headline repeats the chief figures of a bayes model's evidence.
type headline struct {
	Alpha       float64 `json:"alpha"`
	Beta        float64 `json:"beta,omitzero"`
	Gamma       float64 `json:"gamma"`
	LogEvidence float64 `json:"log_evidence"`
	NoiseSD     float64 `json:"noise_sd,omitzero"`
}

func viewModel(info mixden.Info) modelView {
	view := modelView{Info: info}
	if e := info.Evidence; e != nil {
		view.headline = &headline{e.Alpha, e.Beta, e.Gamma, e.LogEvidence, e.NoiseSD}
	}
	return view
}

func (v modelView) describe(p *page) {
	p.Append(v.Summary())
	p.Gap()
	p.Field("Settings", string(v.Settings))
	p.Field("Calibration", v.Calibration)
	section(p, "Inputs", "lll", nil, v.Inputs, func(in mixden.InputInfo) []string {
		return []string{in.Name, in.Kind.String(), in.Encoding}
	})
	section(p, "Candidates, the best first", "lr", []string{"", "held-out NLL"}, v.Trials, func(t mixden.Trial) []string {
		return []string{t.Name, decimals(t.NLL)}
	})
	header := []string{"", "share", "weights"}
	if slices.ContainsFunc(v.Members, func(m mixden.MemberInfo) bool { return len(m.History) > 0 }) {
		header = append(header, "layers", "kept at epoch", "loss through training")
	}
	section(p, "Members", "lrrlrl", header, v.Members, func(m mixden.MemberInfo) []string {
		var layers, epoch string
		if len(m.History) > 0 {
			layers = mixden.NetworkSize{Hidden: m.Hidden, Activation: m.Activation}.String()
		}
		if 0 <= m.Best && m.Best < len(m.History) {
			epoch = figure(m.History[m.Best].Epoch)
		}
		name := cmp.Or(m.Name, v.Kind)
		return []string{name, percent(m.Share), strconv.Itoa(m.Weights), layers, epoch, describeHistory(m.History)}
	})
	if v.Evidence != nil {
		p.evidencePath(v.Evidence)
	}
}

// describeHistory gives the loss at a few evenly spaced points: on held-out rows, if there were any.
func describeHistory(history []mixden.Loss) string {
	const shown = 5
	points := make([]string, min(shown, len(history)))
	for i := range points {
		point := history[i*(len(history)-1)/max(len(points)-1, 1)]
		points[i] = decimals(*cmp.Or(point.Validation, &point.Training))
	}
	return strings.Join(points, " → ")
}

func (p *page) evidencePath(e *mixden.Evidence) {
	round := 0
	section(p, "The path of the evidence", "rrrrr", []string{"round", "alpha", "beta", "gamma", "log evidence"}, e.Path,
		func(i mixden.Iteration) []string {
			round++
			beta := unlessZero(figure, i.Beta)
			return []string{strconv.Itoa(round), figure(i.Alpha), beta, figure(i.Gamma), decimals(i.LogEvidence)}
		})
	section(p, "Networks that the evidence weighed", "llrrr",
		[]string{"", "prior", "gamma", "log evidence", "compared by"}, e.Sizes,
		func(s mixden.NetworkSize) []string {
			total := s.LogEvidence + s.Symmetry - s.Price
			return []string{s.String(), s.Prior, figure(s.Gamma), decimals(s.LogEvidence), decimals(total)}
		})
	section(p, "Groups of weights", "lrrr", []string{"", "weights", "alpha", "gamma"}, e.Groups,
		func(g mixden.WeightGroup) []string {
			return []string{g.Name, strconv.Itoa(g.Weights), figure(g.Alpha), figure(g.Gamma)}
		})
	const relevance = "Each input's relevance, which is the prior sd of its weights as a share of the largest"
	section(p, relevance, "lr", nil, e.Relevance, func(r mixden.Relevance) []string {
		return []string{r.Column, fmt.Sprintf("%.4f", r.Relevance)}
	})
}
