// Package calendar finds the regular steps behind a column of times, and the cycles of the day, the week and the year
// that those steps pass through. It also names public holidays.
//
// A time is a float64 as a table holds it: Unix seconds, or a plain number. Its position counts steps, so that months
// and days of unequal length lie 1 apart, and so do the steps on either side of a night or a Sunday that is always
// shut.
package calendar
