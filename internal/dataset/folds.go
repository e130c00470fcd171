package dataset

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mixden/mixden/internal/folds"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/train"
	"github.com/mixden/mixden/table"
)

// A Fold is what one member trains on, and the rows of Data that it holds out.
type Fold struct {
	folds.Fold
	// Number is the same for folds that hold out the same rows.
	Number int
	// Spool, if set, holds the rows to train on. Rows are then only a sample of them.
	Spool *train.Spool
}

// Size returns the number of rows to train on.
func (f *Fold) Size() int {
	if f.Spool != nil {
		return f.Spool.Len()
	}
	return len(f.Rows)
}

// Glimpse returns a fold of a few of the rows, which holds none out.
func (f *Fold) Glimpse() *Fold { return &Fold{Fold: folds.Fold{Rows: f.Rows[:min(len(f.Rows), 512)]}} }

// OnDisk reports whether the members train from a temporary file.
func (s *Set) OnDisk() bool { return s.spool != nil }

// FoldCount returns the number of folds that hold out different rows.
func (s *Set) FoldCount() int {
	if s.OnDisk() {
		return 1
	}
	return s.split.Count()
}

// Fold returns the i-th fold; after FoldCount of them they repeat. It is not safe for concurrent use.
func (s *Set) Fold(i int) *Fold {
	i %= s.FoldCount()
	if s.folds[i] == nil {
		s.folds[i] = &Fold{s.split.Fold(i), i, s.spool}
	}
	return s.folds[i]
}

// AllRows returns the fold that trains on every row in memory, and holds none out.
func (s *Set) AllRows() *Fold { return &Fold{Fold: s.split.Whole()} }

// Independent thins some rows until copies, and rows of one group, are no longer counted as so much fresh evidence.
func (s *Set) Independent(rows []int32) []int32 {
	const fewest = 200
	return s.split.Independent(rows, func(row int32) float32 { return s.Data.Middle(row, 0) }, fewest)
}

// InMemory returns the Set of the rows in memory alone.
func (s *Set) InMemory() *Set {
	if !s.OnDisk() {
		return s
	}
	sample := *s
	sample.spool = nil
	sample.folds = map[int]*Fold{}
	return &sample
}

// divide decides which rows each fold holds out.
func (s *Set) divide() (err error) {
	s.folds = map[int]*Fold{}
	if s.options.Validation != nil {
		s.split = folds.Holding(s.Data.Rows()[s.Table.Len():], s.Data.Len())
		return nil
	}
	s.split, err = s.splitBy(s.options.HeldShare(s.Data.Len()))
	return err
}

func (s *Set) splitBy(share float64) (*folds.Split, error) {
	roles := &s.options.Roles
	groups, _, groupErr := roles.Groups(s.Table)
	times, timeErr := roles.Times(s.Table)
	if err := cmp.Or(groupErr, timeErr); err != nil {
		return nil, err
	}
	var split *folds.Split
	if times != nil {
		split = folds.Latest(times, share)
	} else {
		split = s.shuffle(groups, share)
	}
	if share > 0 && split.Units() < 2 {
		return nil, fmt.Errorf("no rows can be held out, since column %q has the same value in all of them",
			cmp.Or(roles.ValidateBy, roles.Group))
	}
	return split, nil
}

func (s *Set) shuffle(groups []int32, share float64) *folds.Split {
	units := folds.Units(s.Data, groups)
	if groups == nil && slices.Min(units) == slices.Max(units) {
		units = s.Data.Rows() // one row over and over: there is nothing to leak
	}
	value := func(row int32) float32 { return s.Data.Middle(row, 0) }
	return folds.Shuffle(units, value, share, s.options.Seed)
}

// CrossFolds returns n folds for cross-validation. With ValidateBy, each
// holds out a period and trains on the periods before it.
func (s *Set) CrossFolds(n int) ([]folds.Fold, error) {
	if s.options.Roles.ValidateBy != "" {
		return s.periods(n)
	}
	split, err := s.splitBy(1 / float64(n))
	if err != nil {
		return nil, err
	}
	if split.Count() < n {
		return nil, fmt.Errorf("%d folds need as many separate rows or groups, and there are %d", n, split.Units())
	}
	all := make([]folds.Fold, n)
	for i := range all {
		all[i] = split.Fold(i)
	}
	return all, nil
}

func (s *Set) periods(n int) ([]folds.Fold, error) {
	all := make([]folds.Fold, n)
	later := 0 // rows in the folds after this one, which lead each Held
	for i := n - 1; i >= 0; i-- {
		split, err := s.splitBy(float64(n-i) / float64(n+1))
		if err != nil {
			return nil, err
		}
		fold := split.Fold(0)
		if len(fold.Held) == later {
			return nil, fmt.Errorf("column %q has too few distinct values for %d folds", s.options.Roles.ValidateBy, n)
		}
		all[i] = folds.Fold{Rows: fold.Rows, Held: fold.Held[later:]}
		later = len(fold.Held)
	}
	return all, nil
}

// Take returns some rows of Table, in its order.
func (s *Set) Take(rows []int32) *table.Table {
	sorted := rowset.Thin[int](rows, len(rows))
	slices.Sort(sorted)
	return s.Table.Take(sorted)
}

// HoldsOutLatest reports whether the held-out rows are later than all the others.
func (s *Set) HoldsOutLatest() bool { return s.options.Roles.ValidateBy != "" }

// HoldsOutGivenRows reports whether the user has chosen the held-out rows to be like those that the model will meet.
func (s *Set) HoldsOutGivenRows() bool { return s.HoldsOutLatest() || s.options.Validation != nil }

// Fifth returns a fold that holds out a fifth of the table's rows, chosen as those of the other folds are.
func (s *Set) Fifth() (folds.Fold, error) {
	training := *s
	training.Data = s.Data.Head(s.Table.Len())
	split, err := training.splitBy(0.2)
	if err != nil {
		return folds.Fold{}, err
	}
	return split.Fold(0), nil
}
