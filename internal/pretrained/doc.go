// Package pretrained is a mixture density network that forecasts a series it was never fitted to. It has learned
// from simulated series alone (package simulate), and its weights are embedded.
//
//	predictions, err := pretrained.Embedded().Forecast(ctx, histories, 12, threads)
//	predictions[0].At(11).Quantile(0.95)
//
// The network does not read raw values. Each history is first summarised by classical methods:
//
//  1. scale.go maps it to a latent scale, on which growth and seasons add.
//  2. season.go takes out up to two seasons.
//  3. clean.go damps outliers and level shifts.
//  4. smoothing.go and autoregression.go forecast what is left.
//
// That gives each step a first guess and a unit of error. The network reads the summary in those units (inputs.go),
// and predicts the distribution of the guess's error. So one network serves every scale, season and horizon.
//
// The command in pretrain makes the weights again. docs/series.md describes the method and its accuracy.
package pretrained
