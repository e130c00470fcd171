package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/query"
)

type predict struct {
	query    query.Query
	in       input
	out      output
	mixture  bool
	totals   totalling
	hardware hardware
	// conformal is a file of held-out rows, and coverage the level to calibrate for.
	conformal string
	coverage  float64
}

func predictCommand() *cobra.Command {
	const conformalUsage = "intervals with guaranteed coverage, from the held-out rows in `FILE`"
	var p predict
	questions := append(questionOptions(&p.query),
		option{"conformal", to(&p.conformal, word), conformalUsage, files},
		option{"coverage", to(&p.coverage, positive), "their `LEVEL` (default 0.9)", nil})
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Summarise the predicted distribution of each row",
		Long: `Print a row of results for each row of DATA, in order and in the targets' units.

For a target T they are T_mean, T_sd, T_q0.05, T_q0.5 and T_q0.95. --stats replaces the
first two and --quantiles the last three; every other question adds columns. A VALUE is
a number, or the name of a column of DATA that holds one for each row.`,
		Example: `  mixden predict houses.mixden listings.csv --keep id --survival 500000,asking_price
  mixden predict houses.mixden listings.csv --stats median,noise_sd,model_sd,novelty
  mixden predict claims.mixden policies.csv --over total --by region
  mixden predict arm.mixden hands.csv --modes 2
  mixden predict claims.mixden policies.parquet --upper-shortfall 0.99 -o risk.parquet`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(p.checkCall(cmd, questions), p.checkTotals(cmd)); err != nil {
				return err
			}
			return p.run(cmd.Context(), args[0], args[1])
		},
	}
	declare(cmd, "Questions", append(questions, givenOption(&p.query),
		p.mixtureOption()))
	p.totals.declare(cmd)
	declareRows(cmd, &p.query, &p.in, &p.out)
	p.hardware.declare(cmd)
	return cmd
}

func (p *predict) mixtureOption() option {
	return option{"mixture", on(&p.mixture), "print each row's whole distribution instead, as JSON Lines", nil}
}

func (p *predict) checkCall(cmd *cobra.Command, questions []option) error {
	for _, question := range questions {
		if p.mixture && cmd.Flags().Changed(question.name) {
			return wrongf("--mixture prints whole distributions, so it has no room for --%s", question.name)
		}
	}
	switch format := cmp.Or(p.out.format, strings.TrimPrefix(filepath.Ext(p.out.path), ".")); {
	case p.mixture && format != "jsonl" && slices.Contains(tableFormats, format):
		return wrongf("--mixture writes JSON Lines, not %s", format)
	case p.coverage >= 1 || p.coverage > 0 && p.conformal == "":
		return wrongf("--coverage is a level between 0 and 1 for --conformal")
	case p.conformal != "" && len(p.query.Given) > 0:
		return wrongf("--conformal is calibrated with no target given, so it can't go with --given")
	}
	return wrong(p.query.Validate())
}

func (p *predict) run(ctx context.Context, modelPath, dataPath string) error {
	if err := p.out.checkTable(modelPath, dataPath, p.conformal); err != nil {
		return err
	}
	model, err := loadModel(modelPath)
	if err != nil {
		return err
	}
	model = p.hardware.place(model.WithThreads(p.query.Threads))
	if p.totals.over != "" {
		return p.writeTotals(ctx, model, dataPath)
	}
	if err := p.calibrate(ctx, model); err != nil {
		return err
	}
	j := job{model: model, query: p.query, in: p.in, path: dataPath}
	if !p.mixture {
		return j.writeTable(ctx, p.out, query.Query.Parts)
	}
	return p.out.write(ctx, func(ctx context.Context, w io.Writer) error {
		return writeLines(w, results(ctx, j, query.Query.Mixtures))
	})
}

func (p *predict) calibrate(ctx context.Context, model *mixden.Model) error {
	if p.conformal == "" {
		return nil
	}
	held, err := p.in.like(model).read(p.conformal)
	if err == nil {
		p.query.Conformal, err = model.Conformal(ctx, held, cmp.Or(p.coverage, 0.9))
	}
	return err
}

// writeLines writes each part of some JSON Lines as it comes.
func writeLines(w io.Writer, parts iter.Seq2[[]json.RawMessage, error]) error {
	for lines, err := range parts {
		if err != nil {
			return err
		}
		for _, line := range lines {
			if _, err := w.Write(append(line, '\n')); err != nil {
				return err
			}
		}
		if err := flush(w); err != nil {
			return err
		}
	}
	return nil
}
