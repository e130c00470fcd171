package query

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// A Value is a number, such as "0.95", or else the name of a column that holds one for each row, such as
// "asking_price". For a class target it is a class, or else a column of classes. In JSON it is a number or a string.
type Value string

// Number returns the Value of a number.
func Number(x float64) Value {
	if x == 0 {
		return "0" // whatever its sign
	}
	if size := math.Abs(x); size < 1e-6 || size >= 1e21 {
		return Value(strings.ReplaceAll(strconv.FormatFloat(x, 'g', -1, 64), "+", ""))
	}
	return Value(strconv.FormatFloat(x, 'f', -1, 64))
}

// Values returns the Value of each number. The list is never nil, so Values() turns off a default.
func Values(numbers ...float64) []Value {
	values := make([]Value, len(numbers))
	for i, x := range numbers {
		values[i] = Number(x)
	}
	return values
}

// number returns the number that v spells, if it spells one.
func (v Value) number() (float64, bool) {
	x, err := strconv.ParseFloat(string(v), 64)
	return x, err == nil && !math.IsNaN(x)
}

// label spells v as a part of a result's name.
func (v Value) label() string {
	if x, ok := v.number(); ok {
		return string(Number(x))
	}
	return string(v)
}

// MarshalJSON implements json.Marshaler.
func (v Value) MarshalJSON() ([]byte, error) {
	if x, ok := v.number(); ok && !math.IsInf(x, 0) {
		return []byte(Number(x)), nil
	}
	return json.Marshal(string(v))
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	if _, ok := Value(data).number(); ok {
		*v = Value(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(v))
}
