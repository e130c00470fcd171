package table

import (
	"fmt"
	"math"
	"sync"
	"time"
)

func unixSeconds(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }

// unixTime rounds to the microsecond, the finest unit that a float64 of Unix
// seconds holds.
func unixTime(seconds float64) time.Time {
	whole := math.Floor(seconds)
	return time.Unix(int64(whole), int64(math.Round((seconds-whole)*1e6))*1e3).UTC()
}

// zones holds each zone that has been loaded, since loading one reads a file.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	// "Local" would give a model different answers on different machines.
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("%s is not a known time zone; pass --timezone an IANA name such as Europe/Paris", quote(name))
	}
	zones.Store(name, zone)
	return zone, nil
}
