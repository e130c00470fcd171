package cli

import (
	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
)

// hardware says how a model's networks are run.
type hardware struct {
	bfloat16 bool
}

func (h *hardware) declare(cmd *cobra.Command) {
	declare(cmd, "Hardware", []option{bfloat16Option(&h.bfloat16)})
}

func (h *hardware) place(model *mixden.Model) *mixden.Model {
	if h.bfloat16 {
		return model.WithBfloat16()
	}
	return model
}
