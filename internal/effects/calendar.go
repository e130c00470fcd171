package effects

import (
	"fmt"
	"sync"
	"time"
)

// dateNames holds the name of each date by its month and day. Month 0 stands for any month.
var dateNames = sync.OnceValue(func() (names *[13][32]string) {
	names = new([13][32]string)
	for day := 1; day <= 31; day++ {
		names[0][day] = fmt.Sprintf("day %d of the month", day)
		for month := time.January; month <= time.December; month++ {
			names[month][day] = fmt.Sprint(day, " ", month)
		}
	}
	return names
})

// Dates returns the optional features of steps that last a day or less: the ends of months, the days of the month and
// the dates of the year.
func Dates(times []time.Time) []Feature {
	return Events("dates", len(times), true, func(dst []string, step int) []string {
		year, month, day := times[step].Date()
		dst = append(dst, dateNames()[0][day], dateNames()[month][day])
		if day > 3 && day < 26 {
			return dst
		}
		left := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day() - day
		if left == 0 {
			dst = append(dst, "the month's last day")
		}
		weekday := times[step].Weekday()
		if weekday == time.Saturday || weekday == time.Sunday {
			return dst
		}
		if left == 0 || weekday == time.Friday && left <= 2 {
			dst = append(dst, "the month's last weekday")
		}
		if day == 1 || weekday == time.Monday && day <= 3 {
			dst = append(dst, "the month's first weekday")
		}
		return dst
	})
}

// Holidays returns a feature for each holiday that falls within some step, and optional ones for the days before and
// after it, or the steps if those are longer. Each step starts at its time, and days says how many days it covers.
func Holidays(times []time.Time, days func(step int) int, holiday func(time.Time) string) []Feature {
	shifted := func(shift int, prefix string) []Feature {
		return Events("holidays", len(times), shift != 0, func(dst []string, step int) []string {
			for day := range days(step) {
				if name := holiday(times[step].AddDate(0, 0, day+shift*days(step))); name != "" {
					dst = append(dst, prefix+name)
				}
			}
			return dst
		})
	}
	features := shifted(0, "")
	features = append(features, shifted(1, "before ")...)
	return append(features, shifted(-1, "after ")...)
}
