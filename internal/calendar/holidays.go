package calendar

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rickar/cal/v2"
)

// Countries returns the ISO 3166 codes of the countries and regions whose holidays are known, in order.
func Countries() []string { return slices.Sorted(maps.Keys(countries)) }

// Holidays returns a function that names the public holiday on a time's local date, or returns "". A day that is
// taken off in place of a holiday has that holiday's name. The function is safe for concurrent use.
//
// The country is a code such as US, or DE-BY for a region, in either case.
func Holidays(country string) (func(time.Time) string, error) {
	code := strings.ToUpper(strings.TrimSpace(country))
	if code == "UK" {
		code = "GB"
	}
	holidays, ok := countries[code]
	if !ok {
		return nil, unknownCountry(country, code)
	}
	var years sync.Map // of int to map[int]string
	return func(at time.Time) string {
		names, ok := years.Load(at.Year())
		if !ok {
			names = holidaysIn(at.Year(), holidays)
			years.Store(at.Year(), names)
		}
		return names.(map[int]string)[at.YearDay()]
	}, nil
}

// holidaysIn names the holidays of a year, by their day of it.
func holidaysIn(year int, holidays []*cal.Holiday) map[int]string {
	names := map[int]string{}
	// A day off for New Year can fall in the year before.
	for _, own := range []int{year - 1, year + 1, year} {
		for _, holiday := range holidays {
			actual, observed := holiday.Calc(own)
			if observed.Year() == year && !observed.IsZero() && names[observed.YearDay()] == "" {
				names[observed.YearDay()] = holiday.Name
			}
			if actual.Year() == year && !actual.IsZero() {
				names[actual.YearDay()] = holiday.Name
			}
		}
	}
	return names
}

func unknownCountry(given, code string) error {
	country, _, _ := strings.Cut(code, "-")
	var all, near []string
	for _, known := range Countries() {
		prefix, _, _ := strings.Cut(known, "-")
		all = append(all, prefix)
		if prefix == country {
			near = append(near, known)
		}
	}
	if near == nil {
		near = slices.Compact(all)
	}
	return fmt.Errorf("no holidays are known for %q; choose from %s, or flag the days in a --known column",
		given, strings.Join(near, ", "))
}
