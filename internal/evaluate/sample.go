package evaluate

import (
	"slices"

	"github.com/mixden/mixden/internal/rowset"
)

// A sample keeps something of every row, or of a random half, quarter and so on if they are too many. Whether a row is
// kept depends on its number and on the count of all, and not on how they were divided into chunks.
type sample[T any] struct {
	halvings int
	numbers  []int
	items    []T
}

// wants reports whether the row with the given number would be kept.
func (s *sample[T]) wants(number int) bool {
	return rowset.Hash(uint64(number)) <= ^uint64(0)>>s.halvings
}

func (s *sample[T]) add(number int, item T) {
	s.numbers = append(s.numbers, number)
	s.items = append(s.items, item)
}

// merge adds the items of other, and then keeps at most so many.
func (s *sample[T]) merge(other *sample[T], most int) {
	halvings := max(s.halvings, other.halvings)
	same := s.halvings == other.halvings
	s.numbers = append(s.numbers, other.numbers...)
	s.items = append(s.items, other.items...)
	if !same {
		s.thin(halvings)
	}
	for len(s.items) > most {
		s.thin(s.halvings + 1)
	}
}

func (s *sample[T]) thin(halvings int) {
	s.halvings = halvings
	kept := 0
	for i, number := range s.numbers {
		if s.wants(number) {
			s.numbers[kept] = number
			s.items[kept] = s.items[i]
			kept++
		}
	}
	s.numbers = s.numbers[:kept]
	s.items = slices.Delete(s.items, kept, len(s.items))
}
