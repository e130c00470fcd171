package query

import (
	"errors"
	"iter"
)

// errStopped tells a producer that its consumer has left the loop.
var errStopped = errors.New("no more results are wanted")

// stream yields the items that produce emits, and then any error of its own. produce must return any error of emit's.
func stream[T any](produce func(emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		stopped := false
		err := produce(func(item T) error {
			stopped = !yield(item, nil)
			if stopped {
				return errStopped
			}
			return nil
		})
		if err != nil && !stopped {
			var none T
			yield(none, err)
		}
	}
}
