package cli

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/bridge"
)

// showProgress makes a fit tell a client how it goes, or else draw a bar on standard error, if that is a terminal.
// The function that it returns wipes the bar.
func showProgress(config *mixden.Config) (wipe func()) {
	if call := client.Load(); call != nil {
		config.Progress = nowAndThen(func(done float64, text string) {
			call.Send(bridge.Progress, fmt.Appendf(nil, "%.3f %s", done, text))
		})
		return func() {}
	}
	if !isTerminal(os.Stderr) {
		return func() {}
	}
	const ticks = 1000
	bar := progressbar.NewOptions(ticks, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetWidth(24),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true),
		progressbar.OptionShowDescriptionAtLineEnd())
	config.Progress = nowAndThen(func(done float64, text string) {
		bar.Describe(text)
		// A full bar would stop drawing, and done is only an estimate. A bar that can't be drawn is no reason to stop.
		_ = bar.Set(min(int(done*ticks), ticks-1))
	})
	return func() { _ = bar.Clear() }
}

// nowAndThen shows a fit's progress, up to ten times a second.
func nowAndThen(show func(done float64, text string)) func(mixden.Progress) {
	const interval = 100 * time.Millisecond
	var shown time.Time
	return func(p mixden.Progress) {
		if time.Since(shown) < interval {
			return
		}
		kind, loss := "training", p.Training
		if p.Validation != nil {
			kind, loss = "validation", *p.Validation
		}
		show(p.Done, fmt.Sprintf("network %d, %s loss %.3f", p.Network+1, kind, loss))
		shown = time.Now()
	}
}
