package report

import (
	"fmt"
	"math"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mixden/mixden/internal/plaintext"
	"github.com/mixden/mixden/report/internal/chart"
)

var (
	number  = chart.Number
	percent = plaintext.Percent
)

// rough spells a chance that may be tiny.
func rough(chance float64) string {
	if chance < 0.001 {
		return "under 0.1%"
	}
	return percent(chance)
}

// nats keeps a fixed number of decimals, since a logarithm's differences matter whatever its size.
func nats(x float64) string { return strings.Replace(fmt.Sprintf("%.3f", x), "-", "−", 1) }

func grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func counted(n int, noun string) string {
	if n != 1 && !strings.HasSuffix(noun, "s") {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

// listed joins items, and counts those past the most that are worth reading.
func listed(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// leftOut formats how many of some things are shown and how many there are. It is empty if all are shown.
func leftOut(shown, all int, format string) string {
	if shown >= all {
		return ""
	}
	return fmt.Sprintf(format, shown, all)
}

// brief cuts the middle out of a cell's text, if a sentence couldn't hold it all.
func brief(text string) string {
	const half = 60
	if runes := []rune(text); len(runes) > 2*half {
		return string(runes[:half]) + "…" + string(runes[len(runes)-half:])
	}
	return text
}

// compareErrors words the ratio of two CRPS, the second of which is that of something named.
func compareErrors(suffix string, model, baseline float64, name string) string {
	comparison := "the same as"
	switch ratio := model / baseline; {
	case baseline == 0:
		return fmt.Sprintf("Its error%s (CRPS) is %s, and that of %s is 0.", suffix, number(model), name)
	case ratio < 0.995:
		comparison = fmt.Sprintf("%.0f%% lower than", min(100*(1-ratio), 99))
	case ratio > 2:
		comparison = times(ratio)
	case ratio > 1.005:
		comparison = fmt.Sprintf("%.0f%% higher than", 100*(ratio-1))
	}
	return fmt.Sprintf("Its error%s (CRPS) is %s that of %s.", suffix, comparison, name)
}

func times(ratio float64) string {
	switch {
	case ratio < 0.1:
		return fmt.Sprintf("%.2g times", ratio)
	case ratio < 10:
		return fmt.Sprintf("%.2f times", ratio)
	case ratio < 1e6:
		return number(math.Round(ratio)) + " times"
	}
	return "over a million times"
}

// of names a target, if there are several.
func of(name string, targets int) string {
	if targets == 1 {
		return ""
	}
	return " for " + brief(name)
}

// when makes a forecaster's time easier to read, if it has a time of day.
func when(text string) string {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return strings.TrimSuffix(at.Format(time.DateTime), ":00")
	}
	return text
}
