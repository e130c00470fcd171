package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/mixden/mixden"
)

// showProgress makes a fit draw a bar on standard error, if that is a terminal.
// The function that it returns wipes the bar.
func showProgress(config *mixden.Config) (wipe func()) {
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	const ticks, interval = 1000, 100 * time.Millisecond
	bar := progressbar.NewOptions(ticks, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(24),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true), progressbar.OptionShowDescriptionAtLineEnd())
	var drawn time.Time
	config.Progress = func(p mixden.Progress) {
		if time.Since(drawn) < interval {
			return
		}
		kind, loss := "training", p.Training
		if p.Validation != nil {
			kind, loss = "validation", *p.Validation
		}
		bar.Describe(fmt.Sprintf("network %d, %s loss %.3f", p.Network+1, kind, loss))
		// A full bar would stop drawing, and Done is only an estimate. A bar that can't be drawn is no reason to stop.
		_ = bar.Set(min(int(p.Done*ticks), ticks-1))
		drawn = time.Now()
	}
	return func() { _ = bar.Clear() }
}
