package bayes

import (
	"cmp"
	"errors"

	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/nn"
)

// Options say what kind of posterior to fit. The zero value works.
type Options struct {
	// Structure is Full, Kronecker, LastLayer, None or Auto. If empty, it is Auto.
	Structure string
	// Prior is Single, Layer or ARD. If empty, it is Layer, unless the evidence chooses the network too.
	Prior string
	// Alpha is where the re-estimation of each α starts. If 0, it is 1.
	Alpha float64

	// Columns names the input columns, and Sources gives the one behind each
	// place in a row of inputs. Only ARD needs them.
	Columns []string
	Sources []int

	Threads int
}

func (o *Options) startingAlpha() float64 { return cmp.Or(o.Alpha, 1) }

// structure returns the structure for a mixture density network with so many
// rows. The last layer comes before Kronecker, which misses how the layers make
// up for one another, and so overstates the variance within the data.
func (o *Options) structure(net *nn.Network, rows int) string {
	switch {
	case cmp.Or(o.Structure, Auto) != Auto:
		return o.Structure
	case quickInFull(net, false, rows):
		return Full
	case o.Prior != ARD && checkSize(net, LastLayer, false) == nil:
		return LastLayer
	}
	return Kronecker
}

// Validate says what is wrong with the options, whatever the network.
func (o *Options) Validate() error {
	names := map[string]any{Auto: nil, Full: nil, Kronecker: nil, LastLayer: nil, None: nil}
	_, structure := check.Choose("posterior", cmp.Or(o.Structure, Auto), names)
	_, prior := check.Choose("prior", cmp.Or(o.Prior, Layer), map[string]any{Single: nil, Layer: nil, ARD: nil})
	return cmp.Or(structure, prior, check.Within("alpha", o.startingAlpha(), minAlpha, maxAlpha))
}

// Check says why Around can't give this network such a posterior. It allocates nothing large.
func (o *Options) Check(net *nn.Network) error {
	if err := o.Validate(); err != nil || o.Structure == None {
		return err
	}
	if o.Structure == LastLayer && o.Prior == ARD && len(net.Hidden) > 0 {
		return errors.New("the prior ard is on the first layer's weights, which a last-layer posterior leaves out; " +
			"choose the posterior full or kronecker")
	}
	return checkSize(net, o.structure(net, 0), false)
}
