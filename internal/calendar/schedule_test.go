package calendar

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// timesWhile returns the times, a step apart for so many days from a Monday in March, at which open holds.
func timesWhile(zone *time.Location, step time.Duration, days int, open func(time.Time) bool) (times []float64) {
	start := time.Date(2024, 3, 4, 0, 0, 0, 0, zone)
	for at := start; at.Before(start.AddDate(0, 0, days)); at = at.Add(step) {
		if open(at) {
			times = append(times, seconds(at))
		}
	}
	return times
}

func scheduled(t *testing.T, times []float64, zone string) *Clock {
	t.Helper()
	clock, err := Infer([][]float64{times}, true, zone)
	if err != nil {
		t.Fatal(err)
	}
	return clock.WithSchedule([][]float64{times})
}

func TestOpenStepsLieOneApart(t *testing.T) {
	between := func(from, to int) func(time.Time) bool {
		return func(at time.Time) bool { return at.Hour() >= from && at.Hour() <= to }
	}
	shop := func(at time.Time) bool {
		return at.Weekday() != time.Sunday && between(9, 12)(at) || at.Weekday()%6 != 0 && between(14, 17)(at)
	}
	for _, c := range []struct {
		zone    string
		step    time.Duration
		days    int
		open    func(time.Time) bool
		want    string
		seasons []int
	}{
		{"", 24 * time.Hour, 30, func(at time.Time) bool { return at.Weekday() != 1 }, "Tue-Sun", []int{6}},
		{"", 24 * time.Hour, 30, func(at time.Time) bool { return (at.Weekday()+6)%7 < 4 }, "Mon-Thu", []int{4}},
		{"", time.Hour, 5, between(7, 16), "Mon-Sun 07:00-16:00", []int{10, 70}},
		{"Europe/Paris", 30 * time.Minute, 40, between(7, 16), "Mon-Sun 07:00-16:30", []int{20, 140}},
		{"Europe/Paris", time.Hour, 40, shop, "Mon-Fri 09:00-12:00 14:00-17:00, Sat 09:00-12:00", []int{44}},
		{"", 30 * time.Minute, 30, func(at time.Time) bool { return at.Minute() == 30 && between(8, 9)(at) },
			"Mon-Sun 08:30-09:30", []int{2, 14}},
		{"", 24 * time.Hour, 1500, func(at time.Time) bool { return at.Day() == 1 && at.Month() > 4 && at.Month() < 10 },
			"May-Sep", []int{5}},
	} {
		zone, _ := time.LoadLocation(c.zone)
		clock := scheduled(t, timesWhile(zone, c.step, c.days, c.open), c.zone)
		if clock.Open() != c.want || !slices.Equal(clock.Seasons(), c.seasons) {
			t.Errorf("open %q with seasons %v, want %q with %v", clock.Open(), clock.Seasons(), c.want, c.seasons)
		}
		later := timesWhile(zone, c.step, 2*c.days, c.open)
		for step, want := range later {
			if got := clock.Time(clock.Position(later[0]) + float64(step)); got != want {
				t.Fatalf("%s: step %d is %s, want %s", c.want, step, clock.Format(got), clock.Format(want))
			}
		}
	}
}

func TestChanceSeldomShutsASlot(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	wrong := 0
	for trial := range 300 {
		step := []time.Duration{time.Hour, 24 * time.Hour}[trial%2]
		present := 0.2 + 0.8*rng.Float64()
		times := timesWhile(time.UTC, step, 25+rng.IntN(60), func(time.Time) bool { return rng.Float64() < present })
		if len(times) > 5 && scheduled(t, times, "").Schedule != nil {
			wrong++
		}
	}
	if wrong > 6 {
		t.Errorf("%d of 300 series with rows missing at random have a schedule", wrong)
	}
}

func TestSparseDaysHaveStepsOfADay(t *testing.T) {
	clock, err := Infer([][]float64{{0, 6 * day, 10 * day, 19 * day, 23 * day, 34 * day}}, true, "")
	if err != nil || clock.String() != "1 day" || !slices.Equal(clock.Seasons(), []int{7}) {
		t.Errorf("got %v, %v", clock, err)
	}
}

func TestZoneOfFollowsTheStatedOffsets(t *testing.T) {
	for name, want := range map[string]string{
		"Europe/Berlin": "Europe/Paris", "America/Toronto": "America/New_York", "Asia/Tokyo": "Etc/GMT-9",
		"Australia/Melbourne": "Australia/Sydney", "Asia/Colombo": "Asia/Kolkata", "Europe/Lisbon": "Europe/London",
	} {
		zone, _ := time.LoadLocation(name)
		times := timesWhile(zone, time.Hour, 60, func(time.Time) bool { return true })
		offsets := []float64{math.NaN()}
		for _, at := range times[1:] {
			_, offset := time.Unix(int64(at), 0).In(zone).Zone()
			offsets = append(offsets, float64(offset))
		}
		if got := ZoneOf(times, offsets, time.UTC); got.String() != want {
			t.Errorf("the offsets of %s give %v, want %s", name, got, want)
		}
		if got := ZoneOf(times, offsets, zone); got != zone {
			t.Errorf("%s fits its own offsets, yet gives way to %v", name, got)
		}
	}
}

func TestPeriodsStartAtLocalMidnight(t *testing.T) {
	zone, _ := time.LoadLocation("America/Santiago") // its clocks skipped the midnight of 8 September 2024
	at := time.Date(2024, 9, 8, 15, 20, 0, 0, zone)
	for name, want := range map[string]string{
		"hour": "09-08 15 09-08 16", "day": "09-08 01 09-09 00", "week": "09-02 00 09-09 00",
		"month": "09-01 00 10-01 00", "quarter": "07-01 00 10-01 00", "year": "01-01 00 01-01 00",
	} {
		start, end := Periods[name].Around(at)
		if got := start.Format("01-02 15 ") + end.Format("01-02 15"); got != want {
			t.Errorf("the %s is %s, want %s", name, got, want)
		}
	}
}
