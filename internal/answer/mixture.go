package answer

import (
	"encoding/json"

	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// A Mixture is a row's whole distribution, in the form that is written as JSON.
type Mixture struct {
	Row  int            `json:"row"`
	Keep map[string]any `json:"keep,omitempty"`
	// Targets names the dimensions of Joint.
	Targets []string `json:"targets"`
	// Components describes each component in each target's own units, whereas Joint is latent.
	Components map[string][]dist.Part `json:"components"`
	dist.Joint
}

// Mixtures returns a Mixture as JSON for each of the source's rows. Of the query it heeds Given and Keep.
func (p *Plan) Mixtures(source Source) ([]json.RawMessage, error) {
	lines, kept := make([]json.RawMessage, source.Len()), p.kept.Columns()
	return lines, p.each(source, len(lines), func(r *row, i int) (err error) {
		if err := r.load(i); err != nil {
			return err
		}
		m := Mixture{Row: r.number(), Keep: map[string]any{}, Components: map[string][]dist.Part{}, Joint: r.joint}
		for _, column := range kept {
			m.Keep[column.Name()] = cell(column, r.index)
		}
		for target, name := range p.targets {
			if r.place[target] >= 0 {
				m.Targets, m.Components[name] = append(m.Targets, name), r.marginal(target).Parts(nil)
			}
		}
		lines[i], err = json.Marshal(m)
		return err
	})
}

func cell(column *table.Column, row int) any {
	switch text := column.Text(row); {
	case text == "":
		return nil
	case column.Kind() == table.Number:
		return column.Floats()[row]
	default:
		return text
	}
}
