package calendar

import (
	"fmt"
	"math"
	"time"
)

// AtHour returns the time at which the local clock shows so many hours into a date.
func AtHour(date, hours float64, zone *time.Location) float64 {
	c := Clock{zone: zone}
	return c.unwall(math.Floor(c.wall(date)/day)*day + math.Round(hours*hour))
}

// Twin returns the other time at which the local clock shows the same as at t.
// There is one only within the hour that repeats when summer time ends.
func Twin(t float64, zone *time.Location) (twin float64, ok bool) {
	c := Clock{zone: zone}
	for _, shift := range []float64{hour, -hour, hour / 2, -hour / 2} {
		if c.wall(t+shift) == c.wall(t) {
			return t + shift, true
		}
	}
	return t, false
}

// zonesByRule has a zone for each common pairing of an offset and a rule for summer time, and for each fixed offset
// that is no whole number of hours. Go cannot list its zones.
var zonesByRule = []string{
	"Asia/Kolkata", "Asia/Kathmandu", "Asia/Kabul", "Asia/Yangon", "Australia/Darwin", "Australia/Eucla",
	"Pacific/Marquesas", "Asia/Tehran",
	"Europe/London", "Europe/Paris", "Europe/Athens", "Atlantic/Azores", "Europe/Moscow", "Europe/Istanbul",
	"America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage",
	"America/Halifax", "America/St_Johns", "America/Mexico_City", "America/Havana", "America/Santiago",
	"America/Sao_Paulo", "America/Asuncion", "Australia/Sydney", "Australia/Adelaide", "Australia/Lord_Howe",
	"Pacific/Auckland", "Pacific/Chatham", "Asia/Jerusalem", "Asia/Beirut", "Africa/Cairo", "Africa/Casablanca",
}

// ZoneOf returns a zone whose clock shows the stated offsets, in seconds east of UTC, at the given times. An offset is
// NaN where none was stated.
//
// It is the preferred zone if that fits as many of them as any other does, and otherwise one of a fixed offset if that
// does. So summer time is assumed only where the offsets show it.
func ZoneOf(times, offsets []float64, preferred *time.Location) *time.Location {
	const sample = 2000
	var stated []int
	latest := -1
	for i, offset := range offsets {
		if math.IsNaN(offset) {
			continue
		}
		stated = append(stated, i)
		if latest < 0 || times[i] > times[latest] {
			latest = i
		}
	}
	if latest < 0 {
		return preferred
	}
	best := preferred
	most := 0
	for _, zone := range candidateZones(preferred, offsets[latest]) {
		fits := func(i int) bool {
			_, offset := time.Unix(int64(times[i]), 0).In(zone).Zone()
			return float64(offset) == offsets[i]
		}
		if !fits(latest) {
			continue
		}
		count := 1
		for i := 0; i < len(stated); i += 1 + len(stated)/sample {
			if fits(stated[i]) {
				count++
			}
		}
		if count > most {
			best = zone
			most = count
		}
	}
	return best
}

func candidateZones(preferred *time.Location, offset float64) []*time.Location {
	fixed := fmt.Sprintf("Etc/GMT%+d", -int(offset/hour)) // these names count westward
	if offset == 0 {
		fixed = "UTC"
	}
	zones := []*time.Location{preferred}
	for _, name := range append([]string{fixed}, zonesByRule...) {
		if zone, err := time.LoadLocation(name); err == nil {
			zones = append(zones, zone)
		}
	}
	return zones
}
