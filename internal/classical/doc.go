// Package classical holds the plain forecasting methods that anchor a pool: the seasonal naive forecast, a damped
// trend, the theta method, an autoregression and the recent values.
//
// A series is put on a Scale (scale.go) and its seasons are taken out (season.go), with the help of the profile that
// its panel shares (shared.go). Each method then forecasts what is left. None of them searches or iterates, so a
// forecast takes microseconds and a backtest is cheap.
//
// Values are on regular steps, oldest first, with NaN where one is missing.
package classical
