// Package query turns a model's distributions into named columns: means, quantiles, chances, peaks and draws. The
// mixden command and the server both answer through it, so all three give the same names and the same numbers.
//
// A [Query] says what to ask, and a [Source] which rows to ask it of:
//
//	q := query.Query{Keep: []string{"id"}, Survival: query.Values(500_000)}
//	result, err := q.Answer(ctx, query.FromModel(model, listings))
//
// The result has the columns id, price_mean, price_sd, price_q0.05, price_q0.5, price_q0.95 and
// price_survival_500000. docs/command.md lists every column's name and meaning.
//
// [Query.Parts], [Query.Sample] and [Query.Mixtures] yield their results a few thousand rows at a time. With
// [FromChunks], they answer for a file of any length in flat memory.
//
// A row's result never depends on the other rows' values or on the number of threads. An answer that doesn't exist,
// such as the second mode of a single peak, is a missing value. Errors that suggest a remedy name the command's flags.
package query
