package dist

// Joint returns m as the joint distribution of one target. It is the inverse of [Joint.Marginal].
func (m Mixture) Joint() Joint {
	j := Joint{Kernel: m.Kernel, Transforms: []*Transform{m.Transform}}
	for _, c := range m.Components {
		j.Weights = append(j.Weights, c.Weight)
		j.Centers = append(j.Centers, c.Center)
		j.Scales = append(j.Scales, c.Scale)
		j.Doubts = append(j.Doubts, c.Doubt)
		j.Members = append(j.Members, c.Member)
	}
	return j
}
