// Package pool forecasts one target by averaging the quantiles of several members: the pretrained network, a model
// that was fitted to the panel, and the plain methods of package classical.
//
//   - series.go readies a history: its scale, its strays and breaks, and its limits.
//   - members.go has each member forecast it.
//   - weigh.go learns the members' weights from rolling backtests over the panel.
//   - shares.go moves those weights for each series, and pool.go averages.
//   - curve.go turns the averaged quantiles into a mixture.
//
// Averaging quantiles, and not densities, keeps the spread of members that disagree. It also lets each member work on
// a scale of its own.
package pool
