// Package mixden predicts a whole probability distribution for each row of a
// table, with mixture density networks and Bayesian neural networks.
//
//	houses, err := table.ReadFile("houses.csv")
//	model, err := mixden.Fit(ctx, houses, mixden.Config{Targets: []string{"price"}})
//	pred, err := model.Predict(ctx, listings)
//	price := pred.At(0)
//	price.Quantile(0.95)
//	price.Survival(500_000)
//
// Package table reads files, and builds tables from slices and gonum matrices.
// Package dist has the questions that a prediction answers.
//
// These rules hold throughout:
//
//   - A Config's zero fields are chosen from the data, and the others are never overridden.
//   - Columns are matched by name. Results are in the targets' own units.
//   - A Model never changes, and is safe for concurrent use.
//   - A row's prediction doesn't depend on the other rows, or on the number of threads.
//     Nor does a fitted model, for one seed on one instruction set.
//   - Nothing is printed, and bad input gives an error. Errors that suggest a
//     remedy name the mixden command's flag for the Config field of the same name.
package mixden
