package glm

import "github.com/mixden/mixden/internal/nn"

// A row with a large weight is one draw all the same, but the likelihood takes it for many equal ones.

// discounted scales the weights down, in place, until they sum to no more than twice Kish's effective number of rows.
func discounted(data *nn.Data) *nn.Data {
	var total, squares float64
	for row := range data.Len() {
		weight := float64(data.Weight(row))
		total += weight
		squares += weight * weight
	}
	if factor := float32(2 * total / squares); factor < 1 {
		for row := range data.Len() {
			data.SetWeight(row, factor*data.Weight(row))
		}
	}
	return data
}

// capWeights lets no row count for more than a few while terms and laws are chosen. Else a spike on it would gain.
func capWeights(data *nn.Data) {
	const most = 3 // times the mean
	var total float32
	for row := range data.Len() {
		total += data.Weight(row)
	}
	for row := range data.Len() {
		data.SetWeight(row, min(data.Weight(row), most*total/float32(data.Len())))
	}
}
