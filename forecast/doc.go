// Package forecast predicts a whole probability distribution for each of the next steps of a time series.
//
//	model, err := forecast.Fit(ctx, demand, forecast.Config{Time: []string{"time"}, Horizon: 48})
//	next, err := model.Forecast(ctx, demand, nil)
//	next.At(0).Quantile(0.95)
//	paths, err := next.Paths(ctx, 0, 1000, seed)
//	paths.Total(0, 0, 48).Survival(250_000)
//
// A table holds one series, or many in long form that share one model. A ridge
// regression on each series' recent level, drift and seasons makes a first
// guess, and a mixture density network predicts the error of that guess from a
// window of the past. It reads the window with dense layers or with an LSTM,
// whichever did better on the latest rows. Each step is predicted directly, so
// errors don't pile up over the horizon. docs/forecasting.md has the details.
//
// A Model and a Forecast never change, and are safe for concurrent use. The
// package never prints, and bad input gives an error, never a panic.
package forecast
