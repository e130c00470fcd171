package cli

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/example"
	"github.com/mixden/mixden/internal/lists"
	"github.com/mixden/mixden/report"
	"github.com/mixden/mixden/table"
)

// A presentation says how to show one problem.
type presentation struct {
	show func(*demo, *page) error
	// across and up are the ranges of the picture.
	across, up dist.Interval
	// probes are inputs worth a closer look, and question is predict's flags for it.
	probes     [][]float64
	question   string
	conclusion string
}

var presentations = map[string]presentation{
	"inverted-sine": {
		show:     (*demo).showCurve,
		across:   dist.Interval{Low: 0, High: 1},
		up:       dist.Interval{Low: 0, High: 1},
		probes:   [][]float64{{0.1}, {0.4}, {0.5}, {0.6}, {0.9}},
		question: "--densest 0.9",
		conclusion: "Where the curve folds back, there are three answers. A single number has to be their average, " +
			"which hides that, and can fall between them. The distribution keeps all three.",
	},
	"robot-arm": {
		show:     (*demo).showPlane,
		across:   dist.Interval{Low: 0, High: 3.2},
		up:       dist.Interval{Low: -2.5, High: 2.5},
		probes:   [][]float64{{0, 0.75}},
		question: "--modes 2",
		conclusion: "The elbow can bend either way, and each mode is one of those poses. " +
			"Their mean is a straight arm, which misses.",
	},
	"saddle": {
		show:       (*demo).showPlane,
		across:     dist.Interval{Low: -1.2, High: 1.2},
		up:         dist.Interval{Low: -1.2, High: 1.2},
		probes:     [][]float64{{0.4}},
		question:   "--given y=0 --modes 2",
		conclusion: "The answers lie along two arcs, and their mean is on neither.",
	},
	"cubic-gap": {
		show:     (*demo).showCurve,
		across:   dist.Interval{Low: -5.5, High: 5.5},
		up:       dist.Interval{Low: -120, High: 120},
		probes:   [][]float64{{-5.5}, {-3}, {0}, {3}, {5.5}},
		question: "--stats mean,noise_sd,model_sd,novelty",
		conclusion: "A single number looks as sure in the gap and past the ends as among the data. " +
			"The distribution can say that it knows less there.",
	},
}

type demo struct {
	*example.Problem
	presentation
	model *mixden.Model
}

func demoCommand() *cobra.Command {
	var config mixden.Config
	cmd := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Fit a classic problem, and show why a distribution beats a number",
		Long: "Generate a classic problem, fit it and draw the result. It ends by writing a report to\n" +
			"NAME.report.html, or to another name if that is taken.\n\n" + listProblems(),
		Example: `  mixden demo
  mixden demo robot-arm`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: firstArgument(example.Names()),
		RunE: func(cmd *cobra.Command, args []string) error {
			problem, err := example.Named(append(args, example.Problems[0].Name)[0])
			if err != nil {
				return wrong(err)
			}
			return (&demo{Problem: problem, presentation: presentations[problem.Name]}).run(cmd.Context(), config)
		},
	}
	declare(cmd, "Fitting", []option{
		{"effort", to(&config.Effort, positive), "spend `X` times as long on the search (default 1)", nil},
		seedOption(&config.Seed),
		threadsOption(&config.Threads),
	})
	return cmd
}

func (d *demo) run(ctx context.Context, config mixden.Config) error {
	training, err := d.Table(d.Rows, config.Seed)
	if err != nil {
		return err
	}
	test, err := d.Table(1000, config.Seed+1)
	if err != nil {
		return err
	}
	config.Targets = d.Targets
	if d.model, err = watched(ctx, config, false, trainingData{whole: training}.fit); err != nil {
		return err
	}
	scores, err := d.model.Evaluate(ctx, test)
	if err != nil {
		return err
	}

	var p page
	p.Prose(d.Name + ": " + d.Summary + ".")
	p.Gap()
	if err := d.show(d, &p); err != nil {
		return err
	}
	p.Gap()
	p.Prose(d.conclusion)
	p.Gap()
	p.Append(scores.Summary("new row"))
	p.Gap()
	p.Linef("Do the same step by step, then with a table of your own:")
	p.Linef("  mixden example %s -o data.csv", d.Name)
	p.Linef("  mixden fit data.csv --target %s -o model.mixden", strings.Join(d.Targets, ","))
	p.Linef("  mixden predict model.mixden data.csv --keep %s %s", strings.Join(d.Inputs, ","), d.question)
	p.Linef("Demos: %s", strings.Join(example.Names(), ", "))
	if err := (output{}).writePage(ctx, &p); err != nil {
		return err
	}
	return d.report(ctx, test, config.Threads)
}

// report writes the page under a name that no file has.
func (d *demo) report(ctx context.Context, test *table.Table, threads int) error {
	out := output{path: unusedName(d.Name+".html", "report")}
	if err := out.check(); err != nil {
		notef("there is no report, since this folder can't take one: %v", err)
		return nil
	}
	result, err := report.New(ctx, d.model, test, report.Options{Threads: threads})
	if err == nil {
		err = out.write(ctx, func(_ context.Context, w io.Writer) error { return result.WriteHTML(w) })
	}
	if err == nil {
		notef("open %s in a browser for the full report", out.path)
	}
	return err
}

func (d *demo) predict(inputs [][]float64) (*mixden.Prediction, error) {
	rows, err := table.FromRows(d.Inputs, inputs)
	if err != nil {
		return nil, err
	}
	return d.model.Predict(context.Background(), rows)
}

func (d *demo) caption(where string) string {
	return fmt.Sprintf("This is the distribution of %s at %s, learned from %d rows. Darker is more likely, "+
		"and %c marks the mean, which is all that ordinary regression gives.",
		strings.Join(d.Targets, " and "), where, d.Rows, meanMark)
}

// showCurve draws one target's distribution against one input.
func (d *demo) showCurve(p *page) error {
	x, y := d.Inputs[0], d.Targets[0]
	picture := newPlot(x, d.across, y, d.up)
	inputs := make([][]float64, plotColumns)
	for column := range inputs {
		inputs[column] = []float64{picture.x.at(float64(column) + 0.5)}
	}
	prediction, err := d.predict(append(inputs, d.probes...))
	if err != nil {
		return err
	}
	for column := range inputs {
		picture.slice(column, prediction.At(column))
	}
	p.Prose(d.caption("each " + x))
	p.plot(picture)
	rows := [][]string{{x, "mean", "sd", "where " + y + " lies, with probability 90%"}}
	for i, probe := range d.probes {
		m := prediction.At(len(inputs) + i)
		region := lists.Map(m.HighestDensity(0.9), func(part dist.Interval) string {
			return fmt.Sprintf("%.2f to %.2f", part.Low, part.High)
		})
		rows = append(rows, []string{
			figure(probe[0]), fmt.Sprintf("%.2f", m.Mean()), fmt.Sprintf("%.2f", m.StdDev()), strings.Join(region, ",  or "),
		})
	}
	p.Gap()
	p.Grid("rrrl", rows)
	return nil
}

// showPlane draws the two targets of an inverse problem at one input, and checks each answer against the true map.
func (d *demo) showPlane(p *page) error {
	prediction, err := d.predict(d.probes)
	if err != nil {
		return err
	}
	wanted := d.probes[0]
	joint := prediction.Joint(0)
	mean := joint.Mean(nil)
	picture := newPlot(d.Targets[0], d.across, d.Targets[1], d.up)
	draws := make([]float64, 2*50_000)
	joint.Sample(draws, rand.New(rand.NewPCG(0, 0)))
	picture.scatter(draws)
	picture.mark(mean[0], mean[1], meanMark)
	p.Prose(d.caption(point(d.Inputs, wanted)))
	p.plot(picture)

	rows := [][]string{{"", "mass", "answer", "which leads to", "a miss of"}}
	add := func(name, mass string, cause []float64) {
		effect := d.Effect(cause)
		miss := floats.Distance(effect, wanted, 2)
		rows = append(rows, []string{name, mass, point(d.Targets, cause), point(d.Inputs, effect), decimals(miss)})
	}
	for i, mode := range joint.Modes() {
		add(fmt.Sprint("mode ", i+1), percent(mode.Mass), mode.Values)
	}
	add("the mean", "", mean)
	p.Gap()
	p.Grid("lrllr", rows)
	return nil
}

func point(names []string, values []float64) string {
	parts := make([]string, len(names))
	for i, name := range names {
		parts[i] = fmt.Sprintf("%s = %.2f", name, values[i])
	}
	return strings.Join(parts, ", ")
}
