package cli

import (
	"context"
	"iter"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/explain"
	"github.com/mixden/mixden/table"
)

type explaining struct {
	options    explain.Options
	background string
	in         input
	out        output
}

func explainCommand() *cobra.Command {
	var e explaining
	cmd := &cobra.Command{
		Use:   "explain MODEL DATA",
		Short: "Say how much each input adds to each row's prediction",
		Long: `Split each row's prediction into a base and a part for each input, its Shapley value.

For a target T the columns are T_mean, T_base and T_from_INPUT. The base is the mean prediction
for typical rows, and with the parts it adds up to the row's own exactly.`,
		Example: `  mixden explain houses.mixden listings.csv --keep id
  mixden explain houses.mixden listings.csv --of q0.95
  mixden explain churn.mixden customers.csv --of p_yes --background stayers.csv`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return e.run(cmd.Context(), args[0], args[1]) },
	}
	const ofUsage = "the `NUMBER` to explain: mean (default), sd, median, or such as q0.95, cdf_0, survival_100, p_yes"
	declare(cmd, "Explanation", []option{
		{"of", to(&e.options.Of, word), ofUsage, words("mean", "sd", "median", "q0.05", "q0.95")},
		{"background", to(&e.background, word), "take the typical rows from `FILE`, and not the model", files},
		{"samples", to(&e.options.Samples, count), "use `N` typical rows (default: 16 to 128, by the inputs)", nil},
	})
	e.out.declareTable(cmd,
		option{"keep", list(&e.options.Keep, word), "copy these `COLUMNS` of DATA into the result", columns},
		option{"keep-as-text", on(&e.options.KeepAsText), "copy them as text, even where they hold only numbers", nil},
		threadsOption(&e.options.Threads))
	e.in.declare(cmd)
	return cmd
}

func (e *explaining) run(ctx context.Context, modelPath, dataPath string) error {
	if err := e.options.Validate(); err != nil {
		return wrong(err)
	}
	if err := e.out.checkTable(modelPath, dataPath, e.background); err != nil {
		return err
	}
	model, err := loadModel(modelPath)
	if err != nil {
		return err
	}
	in := e.in.like(model)
	if e.background != "" {
		if e.options.Background, err = in.read(e.background); err != nil {
			return err
		}
	}
	if e.out.isUntyped() && len(e.options.Keep) > 0 {
		e.options.KeepAsText = true // so that no later chunk can be of another kind
	}
	explainer, err := explain.New(ctx, model, e.options)
	if err != nil {
		return err
	}
	in.Verbatim = e.options.Keep
	surprises := model.NewSurprises()
	err = e.out.writeStream(ctx, func(ctx context.Context) iter.Seq2[*table.Table, error] {
		return explainer.Parts(ctx, observed(in.chunks(ctx, dataPath), surprises.Add))
	})
	if err == nil {
		notes(surprises.Notes())
	}
	return err
}
