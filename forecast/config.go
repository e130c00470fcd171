package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/nn"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/train"
)

// Config says what to forecast. It needs Horizon, and chooses everything else.
type Config struct {
	// Time names the column of times or step numbers, or a column of dates and
	// then one of hours. The default is the table's only column of times.
	Time []string `json:"time,omitempty"`
	// Series names the column that tells several series apart.
	Series string `json:"series,omitempty"`
	// Targets are the columns to forecast. The default is Options.Targets, or else the last column.
	Targets []string `json:"targets,omitempty"`
	// Horizon is the number of steps to forecast.
	Horizon int `json:"horizon"`
	// Known names the columns whose future values will be given. The others are
	// static if they never change within a series, and else known only in the past.
	Known []string `json:"known,omitempty"`

	// Window is the number of past steps that the network reads one by one.
	Window int `json:"window,omitempty"`
	// Seasons lists the lengths of up to three seasons, in steps. Nil infers them, and empty means none.
	Seasons []int `json:"seasons,omitzero"`
	// LSTM lists the widths of stacked LSTM layers. Setting it, or Options.Hidden
	// alone for a dense network, asks for that network with no search and no refit.
	LSTM []int `json:"lstm,omitempty"`

	// Options holds the settings that a series shares with a table: the inputs, the
	// time zone, the targets' rules, the network, its training, the seed and progress.
	// Validation is the share of the rows, the latest, that is held out.
	Options mixden.Config `json:"options"`
}

// fixed reports whether the user asked for one particular network.
func (c *Config) fixed() bool { return c.LSTM != nil || c.Options.Hidden != nil }

// given returns the network that a fixed Config asks for.
func (c *Config) given() network {
	if c.LSTM != nil {
		return network{body: lstm}
	}
	return network{body: dense}
}

// Validate says what is wrong with the settings, as far as that can be told without data. Fit calls it.
func (c *Config) Validate() error {
	o := &c.Options
	for _, option := range []struct {
		given bool
		name  string
	}{
		{o.Model == "bayes", "--model bayes"},
		{o.Posterior != "" && o.Posterior != "none" || o.Prior != "" || o.Alpha != 0, "a posterior"},
		{o.Weight != "", "--weight"},
		{o.Censoring != mixden.Censoring{}, "censoring or truncation"},
		{o.Group != "" || o.ValidateBy != "" || o.ValidationData != nil, "any validation but by time"},
		{train.FullBatch(o.Optimizer), "--optimizer " + o.Optimizer},
	} {
		if option.given {
			return fmt.Errorf("a series can't be fitted with %s; leave that out", option.name)
		}
	}
	switch {
	case o.Plan != nil || o.Member != nil:
		return errors.New("a series takes no plan and can't be fitted in parts, since its members all train on one linear path; leave out --plan, --plan-only and --member")
	case c.Horizon == 0:
		return errors.New("a series needs --horizon, the number of steps to forecast")
	case len(c.Time) > 2:
		return errors.New("--time takes one column, or a column of dates and one of hours")
	case c.Targets != nil && o.Targets != nil && !slices.Equal(c.Targets, o.Targets):
		return errors.New("the fields Targets and Options.Targets differ; set one of them")
	case c.LSTM != nil && len(c.LSTM) == 0:
		return errors.New("--lstm needs the width of each layer")
	case c.LSTM != nil && len(o.Dropout) > 1:
		return errors.New("--lstm takes one dropout rate, for all its layers and the dense ones after them")
	case o.Validation != nil && *o.Validation == 0 && !c.fixed():
		return errors.New("the network is chosen on held-out rows, so --validation 0 needs --lstm or --hidden")
	}
	err := cmp.Or(o.Validate(), check.Within("the horizon", c.Horizon, 1, series.MaxHorizon),
		check.Within("the window", c.Window, 0, series.MaxWindow), series.CheckSeasons(c.Seasons))
	if err == nil && c.fixed() {
		in := nn.Inputs{Numbers: 1}
		if c.LSTM != nil {
			in.Steps, in.Channels = max(c.Window, 1), 1
		}
		_, err = nn.New(c.candidate(c.given(), in, 1, 1000).Network)
	}
	return err
}
