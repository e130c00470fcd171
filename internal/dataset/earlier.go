package dataset

import (
	"slices"

	"github.com/mixden/mixden/internal/folds"
	"github.com/mixden/mixden/internal/rowset"
)

// This file divides the rows of a fit that goes on from an earlier model. A row that the model has trained on can't
// judge it, so only the others are held out.

// divideNew holds out some of the rows that are new to the earlier model, and none if it can't tell which those are.
func (s *Set) divideNew(earlier *Census) error {
	const fewestHeld = 8
	fresh, known := s.newRows(earlier)
	s.Inherited = max(earlier.Count+earlier.Inherited-known, 0)
	if s.options.Validation != nil {
		return nil
	}
	share := s.options.HeldShare(max(len(fresh), 1))
	if s.HoldsOutLatest() {
		share *= float64(len(fresh)) / float64(s.Table.Len())
	}
	split, err := s.splitBy(share)
	if err != nil {
		return err
	}
	held := slices.DeleteFunc(slices.Clone(split.Fold(0).Held), func(row int32) bool {
		_, isNew := slices.BinarySearch(fresh, int(row))
		return !isNew
	})
	if len(held) < fewestHeld {
		held = nil
	}
	s.split = folds.Holding(held, s.Table.Len())
	return nil
}

// newRows returns those that the earlier model can't have trained on, in order, and about how many it did train on.
func (s *Set) newRows(earlier *Census) (fresh []int, known int) {
	const byChance = 0.02
	all := rowset.Thin[int](rowset.Upto(s.Table.Len()), s.Table.Len())
	if more := len(all) - earlier.Count; more >= 0 {
		if s.Rows.Take(all[:earlier.Count]).Fingerprint() == earlier.Fingerprint {
			return all[earlier.Count:], earlier.Count
		}
		if s.Rows.Take(all[more:]).Fingerprint() == earlier.Fingerprint {
			return all[:more], earlier.Count
		}
	}
	share := earlier.Sketch.Share(s.Rows.Take(all))
	if share < byChance {
		return all, 0
	}
	for i, in := range s.options.Schema.Earlier.Encoder.Inputs {
		if in.Time == nil {
			continue
		}
		later := slices.DeleteFunc(slices.Clone(all), func(row int) bool { return !(s.Rows.Inputs[i][row] > in.Time.Last) })
		if len(later) > len(fresh) {
			fresh = later
		}
	}
	return fresh, int(share * float64(len(all)))
}

// Absent returns the share of all the rows behind the model that only the earlier model saw.
func (s *Set) Absent() float64 { return float64(s.Inherited) / float64(s.Inherited+s.Count) }

// Learnable returns the rows of the table, and none of a validation table.
func (s *Set) Learnable() []int32 { return rowset.Upto(s.Table.Len()) }
