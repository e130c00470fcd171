package calendar

import (
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestInferFindsTheStepAndTheNextTime(t *testing.T) {
	const paris = "Europe/Paris"
	for _, c := range []struct {
		zone, times, step, next string
		seasons                 []int
	}{
		{"", "2023-11-01 2023-12-01 2024-02-01", "1 month", "2024-03", []int{12}},
		{"", "2023-11-30 2023-12-31 2024-01-31", "1 month", "2024-02-29", []int{12}},
		{"", "2024-02-29 2024-03-29 2024-04-30 2024-05-31", "1 month", "2024-06-30", []int{12}},
		{"", "2023-01-01 2023-04-01 2023-07-01 2023-10-01", "3 months", "2024-01", []int{4}},
		{"", "2021-01-01 2022-01-01 2023-01-01", "12 months", "2024-01", nil},
		{"", "2024-01-01 2024-01-29 2024-02-26", "4 weeks", "2024-03-25", []int{13}},
		{"", "2024-01-07 2024-01-14 2024-01-28", "1 week", "2024-02-04", []int{52}},
		{"", "2024-01-04 2024-01-05 2024-01-08 2024-01-09 2024-01-11 2024-01-12", "1 weekday", "2024-01-15", []int{5}},
		{paris, "2024-03-29 2024-03-30 2024-03-31", "1 day", "2024-04-01", []int{7}},
		{paris, "2024-03-30T23:00 2024-03-31T00:00 2024-03-31T01:00", "1 hour", "2024-03-31T03:00:00+02:00", []int{24, 168}},
		{paris, "2024-03-30T18:00 2024-03-31T00:00 2024-03-31T06:00", "6 hours", "2024-03-31T12:00:00+02:00", []int{4, 28}},
		{paris, "2024-03-30T19:00 2024-03-31T01:00 2024-03-31T08:00", "6 hours", "2024-03-31T14:00:00+02:00", []int{4, 28}},
		{
			paris, "2024-03-29T01:00 2024-03-30T01:00 2024-03-31T01:00 2024-04-01T02:00",
			"1 day", "2024-04-02T02:00:00+02:00", []int{7},
		},
	} {
		zone, _ := time.LoadLocation(c.zone)
		var times []float64
		for text := range strings.FieldsSeq(c.times) {
			at, err := time.ParseInLocation("2006-01-02T15:04"[:len(text)], text, zone)
			if err != nil {
				t.Fatal(err)
			}
			times = append(times, float64(at.Unix()))
		}
		clock, err := Infer([][]float64{times}, true, c.zone)
		if err != nil {
			t.Fatal(err)
		}
		next := clock.Format(clock.Time(clock.Position(times[len(times)-1]) + 1))
		if clock.String() != c.step || next != c.next || !slices.Equal(clock.Seasons(), c.seasons) {
			t.Errorf(
				"%s: steps of %v, then %s, with seasons %v; want %s, %s, %v",
				c.times,
				clock,
				next,
				clock.Seasons(),
				c.step,
				c.next,
				c.seasons,
			)
		}
	}
}

func TestPlainNumbers(t *testing.T) {
	for want, times := range map[string][]float64{"25": {5, 10, 20}, "0.4": {0.1, 0.2, 0.3}, "2024": {2020, 2022, 2023}} {
		clock, err := Infer([][]float64{times}, false, "")
		if err != nil || clock.Format(clock.Time(clock.Position(times[2])+1)) != want {
			t.Errorf("%v: got %+v, %v; want %s next", times, clock, err, want)
		}
	}
}

func TestCyclesFollowTheZone(t *testing.T) {
	clock := &Clock{Unit: Elapsed, Step: hour, Zone: "Australia/Melbourne"}
	if err := clock.Prepare(); err != nil {
		t.Fatal(err)
	}
	features := func(month time.Month, day int) []float32 {
		noon := time.Date(2024, month, day, 12, 0, 0, 0, clock.zone)
		return Cycles{Day: true, Week: true}.Append(nil, clock, clock.Position(float64(noon.Unix())))
	}
	monday := []float32{0, -1, 0, 1, 0, -1, 0, 1, 0, 0, 0, 0, 0}
	if summer, winter := features(
		time.January,
		1,
	), features(
		time.July,
		1,
	); !slices.Equal(summer, monday) ||
		!slices.Equal(winter, monday) {
		t.Errorf("noon on a Monday is %v in summer and %v in winter, want %v", summer, winter, monday)
	}
}
