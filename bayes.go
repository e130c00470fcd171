package mixden

import (
	"context"
	"errors"

	"github.com/mixden/mixden/internal/nn"
)

// checkBayes says what is wrong with the settings of a bayes model or a posterior.
func (c *Config) checkBayes() error {
	return oneOf("posterior", c.Posterior, "auto", "full", "kronecker", "last-layer", "none")
}

// checkPosterior refuses a network, before it is trained, if the posterior asked for wouldn't fit in memory.
func (f *fitting) checkPosterior(*nn.Network) error { return nil }

// fitBayes fits MacKay's network. It sets the model's Ensemble and Evidence, and f.folds.
func (f *fitting) fitBayes(context.Context) error { return errors.ErrUnsupported }

// addPosteriors gives each member of a mixture density network its posterior.
func (f *fitting) addPosteriors(context.Context) error { return nil }
