// Package fitted is the forecaster that learns from the user's own series: the linear path of package series, and
// mixture density networks that predict its errors. It is one member of a pool, or the whole model if the user asks
// for a network by name.
//
//   - dataset.go fits the linear path, and draws the examples that networks learn from.
//   - train.go trains networks on them, and search.go compares those on the latest rows.
//   - member.go is the result, and predictor.go forecasts with it.
package fitted
