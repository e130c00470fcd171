package schema

import (
	"cmp"
	"slices"
)

// Codes make a category of a whole number, such as a postcode, whose values each have an effect of their own.
// The input is still a number too.
type Codes struct {
	Values []float64 `json:"values"` // commonest first
	// Rare says that one more code stands for every other value.
	Rare bool `json:"rare,omitempty"`
	// Added is the number of last values that a later fit added. Their codes come after the rare one.
	Added int `json:"added,omitempty"`

	codes map[float64]int
}

// fitCodes gives a code to each value. If enough occur only once, those share one, apart from the typical values.
func fitCodes(values Tally, typical []float64) *Codes {
	counts := map[float64]float64{}
	for _, value := range typical {
		counts[value] = 1
	}
	repeated := values.Where(func(value float64) bool {
		i, _ := slices.BinarySearch(values.Values, value)
		return values.Counts[i] > 1 || counts[value] > 0
	})
	c := &Codes{Rare: values.Rows()-repeated.Rows() >= enough}
	if c.Rare {
		values = repeated
	}
	for i, value := range values.Values {
		counts[value] = values.Counts[i]
	}
	for value := range counts {
		c.Values = append(c.Values, value)
	}
	slices.Sort(c.Values)
	slices.SortStableFunc(c.Values, func(a, b float64) int { return cmp.Compare(counts[b], counts[a]) })
	return c
}

// prepare returns the number of codes.
func (c *Codes) prepare() int {
	c.codes = make(map[float64]int, len(c.Values))
	for code, value := range c.Values {
		if c.Rare && code >= c.rareCode() {
			code++
		}
		c.codes[value] = code
	}
	if c.Rare || len(c.Values) == 0 {
		return len(c.Values) + 1
	}
	return len(c.Values)
}

func (c *Codes) rareCode() int { return len(c.Values) - min(max(c.Added, 0), len(c.Values)) }

func (c *Codes) has(value float64) bool {
	_, ok := c.codes[value]
	return ok
}

// code returns a value's own code, or else the rare one, or else that of a value which stands in for it.
func (c *Codes) code(value, standIn float64) int {
	switch {
	case c.has(value):
		return c.codes[value]
	case c.Rare:
		return c.rareCode()
	}
	return c.codes[standIn]
}
