// Package series turns regular series into the rows that a network reads.
//
// A row asks one question: given a series up to an origin, what comes so many
// steps later? That distance is the lead. Three stages answer it:
//
//   - A filter (filter.go) follows each target's level, drift, seasons and scale.
//     It is causal: what it holds for a step depends on no later step. It sets
//     stray values aside (strays.go), and keeps seasons to the local clock (phase.go).
//   - A linear path (linear.go) has a ridge regression for each lead, from the
//     filter's state and the other columns, in units of the scale at the origin.
//     Its guess and its usual error make an Anchor, which may have a Rival (rival.go).
//   - A network reads the window and the same regressors (row.go), and predicts
//     the distribution of the error that is left, in units of the Anchor's spread.
//
// Nothing depends on a series' level or scale, so one model serves many series,
// and a trend takes no row out of the range that training saw. Targets arrive
// under their smooth transform, with NaN where they are missing.
package series
