package table

import (
	"fmt"
	"slices"
)

// Kind is the type of a column's values.
type Kind uint8

// The kinds of column.
const (
	Number Kind = iota
	Category
	Time
)

var kindNames = []string{Number: "number", Category: "category", Time: "time"}

// String returns "number", "category" or "time".
func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return fmt.Sprintf("Kind(%d)", k)
	}
	return kindNames[k]
}

// MarshalText implements [encoding.TextMarshaler].
func (k Kind) MarshalText() ([]byte, error) {
	if int(k) >= len(kindNames) {
		return nil, fmt.Errorf("%v is not a kind of column", k)
	}
	return []byte(k.String()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(kindNames, string(text))
	if i < 0 {
		return fmt.Errorf("%s is not a kind of column; use number, category or time", quote(string(text)))
	}
	*k = Kind(i)
	return nil
}

// A Spec records how a column was understood, so that a later file, which may
// be too small to show it, is understood in the same way. It is plain data,
// made to be stored with a model. A zero field leaves that decision to the
// column.
type Spec struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`

	// Decimal is the decimal mark, "." or ",". It settles cells such as 1,234
	// where their own file does not.
	Decimal string `json:"decimal,omitempty"`

	// DateOrder is "dmy", "mdy" or "ymd". It settles cells such as 03/04/2024 where
	// their own file does not. It is "hms" for times of day written as 18.05.10,
	// "my" for months written as Jan-20, and "yw" for weeks written as 202203 or 2022-W03.
	DateOrder string `json:"date_order,omitempty"`

	// Zone is the IANA name of the zone of times that state none. The default
	// is UTC.
	Zone string `json:"zone,omitempty"`

	// Duration is set if the file's type for the column was a duration. Its numbers
	// are then seconds, whatever unit the file counted in.
	Duration bool `json:"duration,omitempty"`

	// Missing lists markers of a missing value beyond the usual ones. A number
	// matches by value.
	Missing []string `json:"missing,omitempty"`

	// Literal lists the usual markers that are real categories here, such as NA
	// for Namibia. Empty means none, whereas nil leaves it to the column.
	Literal []string `json:"literal,omitzero"`

	// The column was number Position, from 1, of Width in its file. This names
	// the columns of a later file that has no header.
	Position int `json:"position,omitempty"`
	Width    int `json:"width,omitempty"`
}

func (s Spec) clone() Spec {
	s.Missing = slices.Clone(s.Missing)
	s.Literal = slices.Clone(s.Literal)
	return s
}

func (s Spec) validate() error {
	if _, err := s.Kind.MarshalText(); err != nil {
		return err
	}
	if s.Decimal != "" && markNamed(s.Decimal) == 0 {
		return fmt.Errorf(`%s is not a decimal mark; use "." or ","`, quote(s.Decimal))
	}
	if s.DateOrder != "" && orderNamed(s.DateOrder) == 0 {
		return fmt.Errorf("%s is not a date order; use dmy, mdy, ymd, my or yw", quote(s.DateOrder))
	}
	_, err := loadZone(s.Zone)
	return err
}
