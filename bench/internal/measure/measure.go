// Package measure holds what the benchmark programs share.
package measure

import (
	"encoding/json"
	"log"
	"math"
	"os"
	"time"
)

// Check ends the program if err isn't nil.
func Check(err error) {
	if err != nil {
		log.SetFlags(0)
		log.Fatal(err)
	}
}

// Must returns value, after Check.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Print writes one line of JSON.
func Print(fields map[string]any) { Check(json.NewEncoder(os.Stdout).Encode(fields)) }

// BestSeconds is the stopwatch of peers/timing.py: the seconds that a call
// takes in the fastest of four rounds, after two calls of warm-up.
func BestSeconds(call func()) float64 {
	call()
	call()
	best := math.Inf(1)
	for range 4 {
		calls, start := 0, time.Now()
		for ; time.Since(start) < 150*time.Millisecond; calls++ {
			call()
		}
		best = min(best, time.Since(start).Seconds()/float64(calls))
	}
	return best
}
