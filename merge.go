package mixden

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/ensemble"
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/rowset"
	"github.com/mixden/mixden/internal/search"
	"github.com/mixden/mixden/internal/store"
)

// Merge joins models that were each fitted with one Config.Member, in any order.
// The result predicts exactly as the model that trains all its members at once.
func Merge(parts ...*Model) (*Model, error) {
	parts, err := inOrder(parts)
	if err != nil {
		return nil, err
	}
	m, first := &Model{saved: parts[0].saved}, parts[0].saved.Part
	m.saved.Part, m.saved.HeldOut, m.saved.Ensemble = nil, nil, ensemble.Ensemble{}
	for _, p := range parts {
		m.saved.Ensemble.Members = append(m.saved.Ensemble.Members, p.saved.Ensemble.Members[0])
	}
	rows, judges, err := m.convene(parts)
	if err != nil || judges == nil {
		return m, err
	}
	if first.Calibrate {
		m.saved.Ensemble.Calibration, _ = ensemble.Calibrate(rows.data, first.Ranges, judges)
	}
	var sum comparison
	baseline := m.Unconditional()
	for _, judge := range judges {
		judge.Calibration = m.saved.Ensemble.Calibration
		w := &worker{members: judge.NewPredictor(), joint: dist.Joint{Transforms: m.saved.Transforms}}
		for tile := range slices.Chunk(scored(judge, len(judges)), kernel.Lanes) {
			w.members.Forward(rows.data, search.Thin[int32](tile, kernel.Lanes))
			for lane, row := range tile {
				sum.model.add(w, w.unpack(w.members.Pool(lane)), rows.observed, row)
				sum.baseline.add(w, baseline, rows.observed, row)
			}
		}
	}
	m.saved.HeldOut = sum.evaluation(m.Targets())
	return m, nil
}

// inOrder returns the parts by their members, if they are all the parts of one fit.
func inOrder(parts []*Model) ([]*Model, error) {
	if len(parts) == 0 {
		return nil, errors.New("there is nothing to merge")
	}
	for i, m := range parts {
		if m == nil || m.saved.Part == nil {
			return nil, fmt.Errorf("model %d of %d is whole; only parts that were fitted with --member can be merged", i+1, len(parts))
		}
		if first := parts[0]; m.saved.Part.Identity != first.saved.Part.Identity || !m.layout().Equal(first.layout()) || !slices.Equal(m.Targets(), first.Targets()) {
			what := "data"
			if string(m.saved.Settings) != string(first.saved.Settings) {
				what = "settings"
			}
			return nil, fmt.Errorf("part %d of %d comes from other %s than the first", i+1, len(parts), what)
		}
	}
	members := parts[0].saved.Part.Members
	if err := check.Within("the number of members", members, 1, ensemble.MaxMembers); err != nil {
		return nil, store.Damaged(err)
	}
	parts = slices.SortedFunc(slices.Values(parts), func(a, b *Model) int { return cmp.Compare(a.saved.Part.Member, b.saved.Part.Member) })
	counts := map[int]int{}
	for _, m := range parts {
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
	if faults != nil || len(parts) != members {
		return nil, fmt.Errorf("the parts aren't the %d members of their fit: %s", members, strings.Join(faults, ", "))
	}
	return parts, nil
}

// convene pools the parts that held out the same rows, and returns those rows.
func (m *Model) convene(parts []*Model) (held, []ensemble.Trial, error) {
	var judges []ensemble.Trial
	var record []float64
	rows := 0
	for _, model := range parts {
		p := model.saved.Part
		if p.Rows == 0 {
			continue
		}
		i := slices.IndexFunc(judges, func(j ensemble.Trial) bool { return j.Fold == p.Fold })
		if i < 0 {
			i, judges = len(judges), append(judges, ensemble.Trial{Ensemble: &ensemble.Ensemble{}, Fold: p.Fold, Held: rowset.Upto(rows + p.Rows)[rows:]})
			rows, record = rows+p.Rows, append(record, p.targets...)
		}
		if len(judges[i].Held) != p.Rows || model.saved.Outcome.Censoring != m.saved.Outcome.Censoring {
			return held{}, nil, store.Damaged(fmt.Errorf("member %d holds out other rows than its fold", p.Member))
		}
		judges[i].Members = append(judges[i].Members, model.saved.Ensemble.Members[0].Recalling(p.outputs, int(judges[i].Held[0])))
	}
	h := m.newHeld(rows)
	h.data.SetHasCells(parts[0].saved.Part.Cells)
	for row := range rows {
		record = h.setRow(record, row)
	}
	return h, judges, nil
}
