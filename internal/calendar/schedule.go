package calendar

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A Schedule says which steps are open: of the week, or of the year if the steps are months. Each step of that cycle
// is a slot. They are numbered from Monday at midnight, or from January.
type Schedule struct {
	// Open lists runs of open slots, each as its first and the one after its last.
	Open [][2]int `json:"open"`
	// Start is the number of steps from the clock's 0 to some slot 0. It is no whole number if steps fall at 07:30.
	Start float64 `json:"start"`
	// Day is the number of slots in a day, or 0 for months.
	Day int `json:"day"`

	open []int // the open slots
	rank []int // each slot's place among them, or -1
}

// slots returns the number of steps in a week or, for months, in a year. It is 0 if that is no whole number.
func (c *Clock) slots() int {
	var slots float64
	switch c.Unit {
	case Month:
		slots = 12 / c.Step
	case Weekday:
		slots = 5 / c.Step
	case Wall, Elapsed:
		if c.Step >= minute && math.Mod(day, c.Step) == 0 {
			slots = week / c.Step
		}
	}
	if slots != math.Floor(slots) || slots > week/minute {
		return 0
	}
	return int(slots)
}

func (s *Schedule) prepare(slots int) error {
	invalid := errors.New("its clock's open steps are out of order")
	if len(s.Open) == 0 || s.Day < 0 || s.Day > slots || !(math.Abs(s.Start) < 1e9) {
		return invalid
	}
	s.open = nil
	s.rank = slices.Repeat([]int{-1}, slots)
	end := 0
	for _, run := range s.Open {
		if run[0] < end || run[1] <= run[0] || run[1] > slots {
			return invalid
		}
		end = run[1]
		for slot := run[0]; slot < end; slot++ {
			s.rank[slot] = len(s.open)
			s.open = append(s.open, slot)
		}
	}
	return nil
}

// split returns the cycle that a number falls in, its nearest whole place in the cycle, and what is left over.
func split(number float64, length int) (cycle float64, place int, rest float64) {
	nearest := math.Round(number)
	cycle = math.Floor(nearest / float64(length))
	place = min(max(int(nearest-cycle*float64(length)), 0), length-1)
	return cycle, place, number - nearest
}

// position counts the open steps among so many, or returns NaN if the last is shut.
func (s *Schedule) position(steps float64) float64 {
	cycle, slot, rest := split(steps-s.Start, len(s.rank))
	if s.rank[slot] < 0 {
		return math.NaN()
	}
	return cycle*float64(len(s.open)) + float64(s.rank[slot]) + rest
}

// steps is the inverse of position.
func (s *Schedule) steps(position float64) float64 {
	cycle, rank, rest := split(position, len(s.open))
	return s.Start + cycle*float64(len(s.rank)) + float64(s.open[rank]) + rest
}

// seasons returns the number of open steps in a day, if all open days have as many, and in the whole cycle.
func (s *Schedule) seasons() []float64 {
	cycle := float64(len(s.open))
	perDay := map[int]float64{}
	for _, slot := range s.open {
		perDay[slot/max(s.Day, 1)]++
	}
	for _, count := range perDay {
		if count*float64(len(perDay)) != cycle || len(perDay) == 1 {
			return []float64{cycle}
		}
	}
	return []float64{cycle / float64(len(perDay)), cycle}
}

// WithSchedule returns a clock that leaves out the slots in which none of the series has a time, where that is too
// regular for chance. If there are none, it returns c.
func (c *Clock) WithSchedule(series [][]float64) *Clock {
	slots := c.slots()
	s := newSample(series)
	if slots < 2 || len(s.times) == 0 {
		return c
	}
	local := *c
	if c.Unit == Elapsed {
		local.Unit = Wall // opening hours follow the local clock
	}
	schedule := &Schedule{}
	switch local.Unit {
	case Wall:
		schedule.Day = slots / 7
		schedule.Start = float64(firstMonday * schedule.Day)
	case Weekday:
		schedule.Day = 1
	}
	first := local.Position(s.times[0])
	schedule.Start += first - math.Floor(first+Tolerance)
	steps, ok := s.wholeSteps(&local, schedule.Start)
	if !ok {
		return c
	}
	shut := shutSlots(steps, slots, schedule.Day)
	if !slices.Contains(shut, true) {
		return c
	}
	schedule.Open = runsOf(shut, false)
	local.Schedule = schedule
	if local.Prepare() != nil {
		return c
	}
	return &local
}

// wholeSteps returns the distinct steps from start at which any series has a time, in order. It fails if a time is
// between two steps, or if the clocks going back put two times on one step.
func (s *sample) wholeSteps(c *Clock, start float64) (steps []int, ok bool) {
	times := map[int]float64{}
	for _, t := range s.times {
		number, ok := c.Steps(start, t)
		step := int(number)
		other, taken := times[step]
		if !ok || taken && c.Unit == Wall && math.Abs(t-other) > c.Step/2 {
			return nil, false
		}
		if !taken {
			steps = append(steps, step)
		}
		times[step] = t
	}
	slices.Sort(steps)
	return steps, true
}

// shutSlots finds the slots of a cycle that none of the ascending steps falls in, where chance cannot explain that.
// A slot is judged alone, with the rest of its day, and with the same time on the other days. perDay may be 0.
func shutSlots(steps []int, slots, perDay int) []bool {
	const chance = 0.01 // of shutting any slot wrongly
	first := steps[0]
	span := steps[len(steps)-1] - first + 1
	passed := make([]float64, slots) // the number of times that each slot lies within the span
	used := make([]bool, slots)
	for i := range slots {
		passed[modulo(first+i, slots)] = float64((span - i + slots - 1) / slots)
	}
	for _, step := range steps {
		used[modulo(step, slots)] = true
	}
	var open float64
	for slot, count := range passed {
		if used[slot] {
			open += count
		}
	}
	absent := (open - float64(len(steps)) + 0.5) / (open + 1) // the chance that an open step has no row
	needed := max(math.Log(chance/float64(slots))/math.Log(absent), 2)

	shut := make([]bool, slots)
	for slot := range shut {
		shut[slot] = !used[slot] && passed[slot] >= needed
	}
	if perDay < 2 {
		return shut
	}
	for timeOfDay := range perDay {
		var days float64
		unused := true
		for slot := timeOfDay; slot < slots; slot += perDay {
			days += passed[slot]
			unused = unused && !used[slot]
		}
		for slot := timeOfDay; slot < slots && unused && days >= needed; slot += perDay {
			shut[slot] = true
		}
	}
	for start := 0; start < slots; start += perDay {
		// One outage can take a whole day's steps, so a day needs to have been missed twice.
		unused := !slices.Contains(used[start:start+perDay], true)
		weeks := slices.Min(passed[start : start+perDay])
		for slot := start; slot < start+perDay && unused && weeks >= 2 && 2*weeks >= needed; slot++ {
			shut[slot] = true
		}
	}
	return shut
}

func modulo(a, b int) int { return (a%b + b) % b }

// runsOf lists the runs of flags that have the given value, each as its first index and the one after its last.
func runsOf(flags []bool, value bool) (runs [][2]int) {
	for i, flag := range flags {
		switch {
		case flag != value:
		case len(runs) > 0 && runs[len(runs)-1][1] == i:
			runs[len(runs)-1][1]++
		default:
			runs = append(runs, [2]int{i, i + 1})
		}
	}
	return runs
}

// Open describes the open steps, as in "Mon-Fri 07:00-16:00, Sat 09:00-12:00". It is empty if there is no Schedule.
func (c *Clock) Open() string {
	s := c.Schedule
	if s == nil {
		return ""
	}
	// Each day or month gets a label, which is empty if it is shut.
	length := max(s.Day, 1)
	var names, labels []string
	for start := 0; start < len(s.rank); start += length {
		name := c.slotTime(start).Format("Mon")
		if c.Unit == Month {
			name = c.slotTime(start).Format("Jan")
		}
		names = append(names, name)
		labels = append(labels, c.openHours(start, length))
	}
	var parts []string
	for from := 0; from < len(labels); {
		to := from
		for to+1 < len(labels) && labels[to+1] == labels[from] {
			to++
		}
		if labels[from] != "" {
			parts = append(parts, strings.TrimSpace(stretch(names[from], names[to])+labels[from]))
		}
		from = to + 1
	}
	return strings.Join(parts, ", ")
}

// openHours lists the open times among some slots, each after a space. It is a lone space for one open slot.
func (c *Clock) openHours(start, length int) string {
	open := make([]bool, length)
	for i := range open {
		open[i] = c.Schedule.rank[start+i] >= 0
	}
	if length == 1 && open[0] {
		return " "
	}
	var hours strings.Builder
	for _, run := range runsOf(open, true) {
		from := c.slotTime(start + run[0]).Format("15:04")
		to := c.slotTime(start + run[1] - 1).Format("15:04")
		fmt.Fprint(&hours, " ", stretch(from, to))
	}
	return hours.String()
}

func (c *Clock) slotTime(slot int) time.Time {
	utc := c.In(time.UTC)
	return utc.Local(utc.timeAfter(c.Schedule.Start + float64(slot)))
}

func stretch(from, to string) string {
	if from == to {
		return from
	}
	return from + "-" + to
}
