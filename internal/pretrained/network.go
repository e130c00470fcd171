package pretrained

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"reflect"
	"sync"

	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/store"
)

//go:embed weights.mixden
var embedded []byte

const fileKind = "pretrained network"

// A Network is a trained network. Its fields are stored as JSON, and its weights through Slots.
// Once it has its weights it never changes, and is safe for concurrent use.
type Network struct {
	Layout int     `json:"layout"` // see inputLayout
	Spec   nn.Spec `json:"spec"`
	Recipe Recipe  `json:"recipe"`

	net     *nn.Network
	weights []float32
}

// Embedded returns the network that comes with mixden.
func Embedded() *Network { return readEmbedded() }

var readEmbedded = sync.OnceValue(func() *Network {
	network, err := Read(bytes.NewReader(embedded))
	if err != nil {
		panic(fmt.Sprintf("the embedded network: %v", err))
	}
	return network
})

// Prepare checks a Network that was decoded from JSON, and makes it ready to have its Slots filled.
func (n *Network) Prepare() (err error) {
	if n.Layout != inputLayout {
		return fmt.Errorf("its pretrained network has input layout %d, and this version knows %d", n.Layout, inputLayout)
	}
	want := newSpec(n.Spec.Hidden)
	if !n.Spec.Inputs.Equal(want.Inputs) || !reflect.DeepEqual(n.Spec.Head, want.Head) {
		return fmt.Errorf("its pretrained network lacks the inputs or outputs of layout %d", inputLayout)
	}
	n.net, err = nn.New(n.Spec)
	return err
}

// Slots returns the tensor that holds the weights.
func (n *Network) Slots() []store.Slot {
	return []store.Slot{{Name: "pretrained.weights", Shape: []int{n.net.Count()}, Float32: &n.weights}}
}

// Count returns the number of weights.
func (n *Network) Count() int { return n.net.Count() }

// Write writes the network as a file of its own.
func (n *Network) Write(w io.Writer) error { return store.Write(w, fileKind, n, n.Slots()) }

// Read reads what Write wrote.
func Read(r io.Reader) (*Network, error) {
	file, err := store.Read(r)
	if err != nil {
		return nil, err
	}
	n := new(Network)
	if err := file.Describe(fileKind, n); err != nil {
		return nil, err
	}
	if err := n.Prepare(); err != nil {
		return nil, store.Damaged(err)
	}
	if err := file.Fill(n.Slots()); err != nil {
		return nil, err
	}
	return n, nil
}

// components is the number of Gaussians in a step's mixture.
const components = 4

// inputCount is the length of a row of inputs, which is the same for every history.
var inputCount = sync.OnceValue(func() int {
	var s summary
	s.read(History{Values: []float64{0}})
	return len(s.inputs(nil, new(s.guess(0))))
})

func newSpec(hidden []int) nn.Spec {
	return nn.Spec{
		Inputs:     nn.Inputs{Flags: inputCount()},
		Hidden:     hidden,
		Activation: "silu",
		Head: nn.Head{
			Targets:    1,
			Components: components,
			Kernel:     "gaussian",
			Covariance: nn.Diagonal,
			Scale:      "softplus",
			ScaleFloor: 0.02,
		},
	}
}
