package schema

import (
	"fmt"
	"math"
)

// Surprises counts the values that an encoder never met, over the chunks of a table.
type Surprises struct {
	encoder        *Encoder
	rows           int
	blanks, unseen []sighting // for each input
}

type sighting struct {
	count int
	first string // its place
}

// NewSurprises returns an empty count.
func (e *Encoder) NewSurprises() *Surprises {
	return &Surprises{encoder: e, blanks: make([]sighting, len(e.Inputs)), unseen: make([]sighting, len(e.Inputs))}
}

// Add counts so many rows of raw columns. where names a row's place.
func (s *Surprises) Add(columns [][]float64, rows int, where func(row int) string) {
	s.rows += rows
	for i, column := range columns {
		in := &s.encoder.Inputs[i]
		for row, raw := range column {
			if !in.Surprising(raw) {
				continue
			}
			seen := &s.unseen[i]
			if math.IsNaN(raw) {
				seen = &s.blanks[i]
			}
			if seen.count == 0 {
				seen.first = where(row)
			}
			seen.count++
		}
	}
}

// Notes has a sentence for each kind of surprise in each column.
func (s *Surprises) Notes() (notes []string) {
	for i, in := range s.encoder.Inputs {
		note := func(seen sighting, what string) {
			if seen.count > 0 {
				notes = append(notes, fmt.Sprintf("column %q: %d of %d rows had %s (first at %s); "+
					"their predictions allow for that", in.Name, seen.count, s.rows, what, seen.first))
			}
		}
		note(s.blanks[i], "a blank, which training had few or none of")
		note(s.unseen[i], "a category that is new, or was rare in training")
	}
	return notes
}
