package ensemble

import "github.com/mixden/mixden/internal/nn"

// withMembers returns a copy of the ensemble, with each member a changed copy.
func (e *Ensemble) withMembers(change func(*Member)) *Ensemble {
	changed := *e
	changed.Members = nil
	for _, m := range e.Members {
		member := *m
		change(&member)
		changed.Members = append(changed.Members, &member)
	}
	return &changed
}

// Rounded returns the same ensemble, with its networks' wide layers in bfloat16.
func (e *Ensemble) Rounded() *Ensemble {
	return e.withMembers(func(m *Member) {
		if m.weights != nil {
			m.rounded = m.net.NewRounded()
			m.rounded.Set(m.weights, nn.Predicting)
		}
	})
}
