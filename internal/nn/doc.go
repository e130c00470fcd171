// Package nn is the mixture density network: LSTM layers, dense layers and a
// mixture head over one flat vector of weights, each with its forward beside its backward.
//
// A Network is a layout and holds no weights. A Pass holds the buffers that
// take one tile of 64 rows through it, and belongs to one goroutine:
//
//	pass.Load(data, rows)
//	pass.Forward(weights, nn.Training)
//	loss := pass.Loss(1 / batchWeight)
//	pass.Backward(weights, gradient)
//
// The loss is in head.go, and the formula of each kernel in kernel/plain.
package nn
