package forecast

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/calendar"
	"github.com/mixden/mixden/internal/check"
	"github.com/mixden/mixden/internal/fitted"
	"github.com/mixden/mixden/internal/series"
	"github.com/mixden/mixden/internal/train"
)

// Config says what to forecast. It needs Horizon, and chooses everything else.
type Config struct {
	// Time names the column of times or step numbers; or one of dates and then one of hours; or one of years with one
	// of quarters, months, weeks or days. The default is the table's only column of times. If it has none, or if Time
	// is NoTime, each series' rows are its steps, in order.
	Time []string `json:"time,omitempty"`
	// Series names the column that tells several series apart, or several columns with commas between them.
	Series string `json:"series,omitempty"`
	// Targets are the columns to forecast. The default is Options.Targets, or else the last column.
	Targets []string `json:"targets,omitempty"`
	// Horizon is the number of steps to forecast.
	Horizon int `json:"horizon"`
	// Known names the columns whose future values will be given. The others are
	// static if they never change within a series, and else known only in the past.
	Known []string `json:"known,omitempty"`
	// Holidays is the ISO 3166 code of the country or region whose public holidays have effects, such as US or DE-BY.
	Holidays string `json:"holidays,omitempty"`

	// Wide says that each column of numbers is a series, or each of the Targets if there are any. If the columns'
	// names are times, each row is a series instead; that is recognised without Wide.
	Wide bool `json:"wide,omitempty"`
	// Sum adds up the rows of each "hour", "day", "week", "month", "quarter" or "year", as for transactions.
	Sum string `json:"sum,omitempty"`
	// Gaps says what a step with no row means: GapsZero or GapsMissing. By default it is inferred.
	Gaps string `json:"gaps,omitempty"`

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

// NoTime takes the rows for the steps even if a column holds times. It must be the only name in Config.Time.
const NoTime = "none"

// validateReading checks the settings that say how a table is read.
func (c *Config) validateReading() (err error) {
	if c.Sum != "" {
		_, err = check.Choose("period to sum over", c.Sum, calendar.Periods)
	}
	if err == nil && c.Gaps != "" {
		_, err = check.Choose("meaning of gaps", c.Gaps, map[string]any{GapsZero: nil, GapsMissing: nil})
	}
	if err == nil && c.Holidays != "" {
		_, err = calendar.Holidays(c.Holidays)
	}
	return err
}

// fixed reports whether the user asked for one particular network.
func (c *Config) fixed() bool { return c.LSTM != nil || c.Options.Hidden != nil }

func (c *Config) memberSettings() fitted.Settings {
	return fitted.Settings{Options: &c.Options, LSTM: c.LSTM}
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
		{o.TimeLimit != 0, "--time-limit"},
		{o.From != nil, "--from"},
		{train.FullBatch(o.Optimizer), "--optimizer " + o.Optimizer},
	} {
		if option.given {
			return fmt.Errorf("a series can't be fitted with %s; leave that out", option.name)
		}
	}
	switch {
	case o.Plan != nil || o.Member != nil:
		return errors.New("a series takes no plan and can't be fitted in parts, since its members all train on one " +
			"linear path; leave out --plan, --plan-only and --member")
	case c.Horizon == 0:
		return errors.New("a series needs --horizon, the number of steps to forecast")
	case c.Targets != nil && o.Targets != nil && !slices.Equal(c.Targets, o.Targets):
		return errors.New("the fields Targets and Options.Targets differ; set one of them")
	case c.LSTM != nil && len(c.LSTM) == 0:
		return errors.New("--lstm needs the width of each layer")
	case c.LSTM != nil && len(o.Dropout) > 1:
		return errors.New("--lstm takes one dropout rate, for all its layers and the dense ones after them")
	case o.Validation != nil && *o.Validation == 0 && !c.fixed():
		return errors.New("the network is chosen on held-out rows, so --validation 0 needs --lstm or --hidden")
	}
	err := cmp.Or(o.Validate(), c.validateReading(), check.Within("the horizon", c.Horizon, 1, series.MaxHorizon),
		check.Within("the window", c.Window, 0, series.MaxWindow), series.CheckSeasons(c.Seasons))
	if err == nil && c.fixed() {
		err = c.memberSettings().CheckGiven(c.Window)
	}
	return err
}
