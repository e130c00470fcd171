// Package effects estimates what known columns and the calendar do to a series, so that a forecaster can take those
// effects out of the past and put them into the future. A promotion or a holiday is then never mistaken for a stray.
//
// The series and each Feature lose their moving mean and their seasonal profile, and a ridge regression relates what
// is left. Its prior is what the panel's other series showed. Of the calendar's several hundred days, only those that
// stand out each time that they come enter the regression.
package effects
