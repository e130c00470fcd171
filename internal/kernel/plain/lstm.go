package plain

func tanh(x float32) float32 { return 2*sigmoid(2*x) - 1 }

// LSTM takes one step of long short-term memory. It replaces the products of
// the four gates by their activations, and sets
//
//	cell = forget·previous + input·candidate,   hidden = output·tanh(cell).
func LSTM(hidden, cell, previous, input, forget, candidate, output []Vec) {
	for k := range hidden {
		for i := range Lanes {
			in, f, g, o := sigmoid(input[k][i]), sigmoid(forget[k][i]), tanh(candidate[k][i]), sigmoid(output[k][i])
			c := flush(f*previous[k][i] + in*g)
			input[k][i], forget[k][i], candidate[k][i], output[k][i] = in, f, g, o
			cell[k][i], hidden[k][i] = c, o*tanh(c)
		}
	}
}

// LSTMBackward undoes LSTM. It replaces the gates' activations by the gradient
// by their products, and byCell by the gradient by the previous cell.
func LSTMBackward(byHidden, byCell, cell, previous, input, forget, candidate, output []Vec) {
	for k := range byHidden {
		for i := range Lanes {
			in, f, g, o := input[k][i], forget[k][i], candidate[k][i], output[k][i]
			squashed, dh := tanh(cell[k][i]), byHidden[k][i]
			dc := byCell[k][i] + dh*o*(1-squashed*squashed)
			input[k][i] = flush(dc * g * in * (1 - in))
			forget[k][i] = flush(dc * previous[k][i] * f * (1 - f))
			candidate[k][i] = flush(dc * in * (1 - g*g))
			output[k][i] = flush(dh * squashed * o * (1 - o))
			byCell[k][i] = flush(dc * f)
		}
	}
}
