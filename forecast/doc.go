// Package forecast predicts a whole probability distribution for each of the next steps of a time series.
//
//	model, err := forecast.Fit(ctx, demand, forecast.Config{Time: []string{"time"}, Horizon: 48})
//	next, err := model.Forecast(ctx, demand, nil)
//	next.At(0).Quantile(0.95)
//	paths, err := next.Paths(ctx, 0, 1000, seed)
//	paths.Total(0, 0, 48).Survival(250_000)
//
// A table holds one series, or many that share one model. The effects of known columns and of the calendar are
// estimated first. The rest is forecast by a pool: a network that has learned from simulated series, a model that is
// fitted to the table's series, and plain methods such as a damped trend. Rolling backtests set their weights.
// Pretrained leaves the fitted model out, and trains nothing. docs/forecasting.md has the details.
//
// A Model and a Forecast never change, and are safe for concurrent use. The
// package never prints, and bad input gives an error, never a panic.
package forecast
