// Package answer turns questions about predicted distributions into named
// result columns. It knows nothing of flags, files or models, so that every
// front end gives the same names and the same numbers.
//
// A [Query] is checked once against the targets and the input table, which gives
// a [Plan]. The plan then answers for one [Source] after another:
//
//	plan, err := query.Plan(model.Targets(), data)
//	for part, err := range model.PredictParts(ctx, data) {
//		result, err := plan.Columns(part)
//	}
//
// A row's result never depends on the other rows' values or on the number of
// threads. Errors that suggest a remedy name the mixden command's flags.
package answer
