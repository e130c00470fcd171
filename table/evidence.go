package table

import (
	"cmp"
	"slices"
)

// evidence is all that a column's cells say about how to read it. It takes bounded
// memory, and that of two pieces can be added up, so a table that is read in
// chunks can be judged exactly as one that is read whole.
type evidence struct {
	numbers numberEvidence
	times   timeEvidence
	labels  labelEvidence
}

// add adds the evidence of some cells.
func (e *evidence) add(c *cells, missing []string) {
	numbers := surveyNumbers(c, missing)
	if !e.numbers.isVaried() {
		numbers.collectValues(c)
	}
	e.numbers.add(numbers.numberEvidence)
	e.times.add(surveyTimes(c, missing).timeEvidence)
	e.labels.add(c)
}

const (
	// fewValues is about the most numbers that a list of categories has among its words.
	fewValues = 30
	// fewStrays is the most distinct words that may all stand for "no value".
	fewStrays = 3
)

// A tally sorts a column's cells by whether they are of some kind. Missing cells
// are in neither count.
type tally struct {
	fitting    int
	stray      int
	values     []float64 // distinct ones that fit, until there are more than fewValues
	strayWords []string  // distinct, until there are more than fewStrays
}

func (t *tally) add(other tally) {
	t.fitting += other.fitting
	t.stray += other.stray
	t.values = addDistinct(t.values, fewValues+1, other.values...)
	t.strayWords = addDistinct(t.strayWords, fewStrays+1, other.strayWords...)
}

func (t tally) isVaried() bool { return len(t.values) > fewValues }

// isMostly tells a column with a few faulty cells, which must be reported, from
// one of categories such as 2, 4 and "5more". A word or two that is common among
// many different values, as "<LOD" can be, is a fault too.
func (t tally) isMostly() bool {
	switch {
	case t.fitting == 0:
		return false
	case t.stray <= 1:
		return true
	}
	return 10*t.stray <= t.fitting || len(t.strayWords) <= fewStrays && t.isVaried()
}

// addDistinct adds the values that a set lacks, while it has room.
func addDistinct[T comparable](set []T, room int, values ...T) []T {
	for _, value := range values {
		if len(set) < room && !slices.Contains(set, value) {
			set = append(set, value)
		}
	}
	return set
}

// numberEvidence is what a column's cells say when they are read as numbers.
type numberEvidence struct {
	tally
	votes [eitherMark + 1]int // cells, by the decimal marks that they fit
	codes bool                // some cell is padded with zeros, as the postcode 02134 is
}

func (e *numberEvidence) add(other numberEvidence) {
	e.tally.add(other.tally)
	for fits, cells := range other.votes {
		e.votes[fits] += cells
	}
	e.codes = e.codes || other.codes
}

// mark returns the decimal mark that the cells show, or none.
func (e *numberEvidence) mark() marks {
	switch {
	case e.votes[comma] > e.votes[point]:
		return comma
	case e.votes[point] > 0:
		return point
	}
	return 0
}

// timeEvidence is what a column's cells say when they are read as times.
type timeEvidence struct {
	tally
	numbers  int                 // plain ones, which are among the strays
	votes    [len(eachOrder)]int // cells that fit each order
	open     bool                // some cell's reading depends on the order
	unlikely orders              // those that some cell's separator speaks against
	isoWeeks int                 // cells like 2021-W01
	months   []stamp             // the distinct cells like Jan-20
	weeks    []int               // up to two distinct NN over 12, among numbers like 2022NN
}

const allMonths = 12 * 100 // that two digits of a year can name

func (e *timeEvidence) add(other timeEvidence) {
	e.tally.add(other.tally)
	e.numbers += other.numbers
	for k, cells := range other.votes {
		e.votes[k] += cells
	}
	e.isoWeeks += other.isoWeeks
	e.open = e.open || other.open
	e.unlikely |= other.unlikely
	e.months = addDistinct(e.months, allMonths, other.months...)
	e.weeks = addDistinct(e.weeks, 2, other.weeks...)
}

func (e *timeEvidence) isMostly() bool {
	t := e.tally
	if e.numbers > 0 {
		t.values = nil // the strays are not just a word or two
	}
	return t.isMostly()
}

// best returns the orders that fit the most cells.
func (e *timeEvidence) best() orders {
	most := slices.Max(e.votes[:])
	var best orders
	for k, order := range eachOrder {
		if e.votes[k] == most {
			best |= order
		}
	}
	if most < e.fitting {
		return best.first() // the cells disagree, and a tie must not excuse them all
	}
	return best
}

// showsMonths reports whether cells like Jan-20 must be months of a year, and not days
// of a month: some number is no day, or they run on by month or by quarter. Every
// day of a year would also seem to, but over 31 years.
func (e *timeEvidence) showsMonths() bool {
	var months []int
	for _, s := range e.months {
		const leapYear = 2000
		year, month, _, _ := s.fields(my)
		if fixedStamp(leapYear, month, year%100).fits == 0 {
			return true
		}
		months = append(months, 12*year+month)
	}
	slices.Sort(months)
	if len(months) < 3 || months[len(months)-1]-months[0] >= 12*28 {
		return false
	}
	steps := make(map[int]int)
	for i := range len(months) - 1 {
		steps[months[i+1]-months[i]]++
	}
	// The days of eleven months would make ten steps of one month in every eleven.
	return 20*cmp.Or(steps[1], steps[3]) >= 19*(len(months)-1)
}
