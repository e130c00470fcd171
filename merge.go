package mixden

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/evaluate"
	"github.com/mixden/mixden/internal/parts"
	"github.com/mixden/mixden/internal/store"
	"github.com/mixden/mixden/profile"
)

// Merge joins models that were each fitted with one Config.Member, in any order.
// The result predicts exactly as the model that trains all its members at once.
func Merge(models ...*Model) (*Model, error) {
	if err := checkOneFit(models); err != nil {
		return nil, err
	}
	byMember := func(a, b *Model) int { return cmp.Compare(a.saved.Part.Member, b.saved.Part.Member) }
	models = slices.SortedFunc(slices.Values(models), byMember)
	if err := checkEveryMember(models); err != nil {
		return nil, err
	}
	records := each(models, func(m *Model) *parts.Part { return m.saved.Part })
	members := each(models, func(m *Model) *ensemble.Member { return m.saved.Ensemble.Members[0] })

	merged := models[0].saved
	merged.Part = nil
	merged.HeldOut = nil
	if p := merged.Profile; p != nil { // one member's predictions are not the pool's
		merged.Profile = &profile.Profile{Inputs: p.Inputs, Rows: p.Rows, Novel: p.Novel}
	}
	merged.Ensemble.Members = members
	held, pools, err := parts.Pool(&merged.Outcome, records, members)
	if err != nil {
		return nil, err
	}
	if pools != nil && records[0].Calibrate {
		merged.Ensemble.Calibration, _ = ensemble.Calibrate(held.Data, records[0].Ranges, pools)
	}
	if pools != nil {
		sum := evaluate.Recorded(&merged.Model, held.Data, held.Observed, pools)
		merged.HeldOut = evaluationOf(sum, merged.Outcome.Names())
	}
	return newModel(merged, 0), nil
}

// checkOneFit returns an error unless the models are parts of the same fit.
func checkOneFit(models []*Model) error {
	if len(models) == 0 {
		return errors.New("there is nothing to merge")
	}
	for i, m := range models {
		if m == nil || m.saved.Part == nil {
			return fmt.Errorf("model %d of %d is whole; only parts that were fitted with --member can be merged",
				i+1, len(models))
		}
		first, this := &models[0].saved, &m.saved
		if string(this.Settings) != string(first.Settings) {
			return fmt.Errorf("part %d of %d comes from other settings than the first", i+1, len(models))
		}
		if this.Part.Identity != first.Part.Identity || this.Outcome.Censoring != first.Outcome.Censoring ||
			!this.Encoder.Layout().Equal(first.Encoder.Layout()) || !slices.Equal(m.Targets(), models[0].Targets()) {
			return fmt.Errorf("part %d of %d comes from other data than the first", i+1, len(models))
		}
	}
	return nil
}

// checkEveryMember returns an error unless each member of the fit is there once.
func checkEveryMember(models []*Model) error {
	members := models[0].saved.Part.Members
	if err := check.Within("the number of members", members, 1, ensemble.MaxMembers); err != nil {
		return store.Damaged(err)
	}
	counts := map[int]int{}
	for _, m := range models {
		counts[m.saved.Part.Member]++
	}
	var faults []string
	for member := range members {
		if n := counts[member]; n == 0 {
			faults = append(faults, fmt.Sprintf("member %d is missing", member))
		} else if n > 1 {
			faults = append(faults, fmt.Sprintf("member %d is given %d times", member, n))
		}
	}
	if faults != nil || len(models) != members {
		return fmt.Errorf("the parts aren't the %d members of their fit: %s", members, strings.Join(faults, ", "))
	}
	return nil
}
