// Package score judges predicted distributions against the values that were observed.
//
// [NLL] and [CRPS] score one prediction. Both are proper: no forecast can expect a lower score than the true
// distribution. An [Accumulator] averages them over many rows, together with the errors of the mean and median, the
// balance of the total, and the coverage and width of the central 90% interval.
//
// Other kinds of target have scores of their own: [Survival] for censored values, [Classes] for classes, and
// [JointCoverage] for several targets together. [Conformal] calibrates central intervals on held-out rows, for a
// coverage that is guaranteed whatever the model.
//
// Scores are in the target's units. A bad prediction or a NaN value gives NaN or an error, never a panic.
package score
