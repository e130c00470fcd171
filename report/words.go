package report

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/mixden/mixden/report/internal/chart"
)

var number = chart.Number

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// nats keeps a fixed number of decimals, since a logarithm's differences matter whatever its size.
func nats(x float64) string { return strings.Replace(fmt.Sprintf("%.3f", x), "-", "−", 1) }

func grouped(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func counted(n int, noun string) string {
	if n != 1 {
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

// brief cuts a cell's text to a length that a sentence can hold.
func brief(text string) string {
	const most = 60
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

// compared words the ratio of two errors.
func compared(model, baseline float64) string {
	switch ratio := model / baseline; {
	case ratio < 0.995:
		return fmt.Sprintf("%.0f%% lower than", min(100*(1-ratio), 99))
	case ratio > 1.005:
		return fmt.Sprintf("%.0f%% higher than", 100*(ratio-1))
	}
	return "the same as"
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
