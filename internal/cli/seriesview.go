package cli

import "github.com/mixden/mixden/forecast"

// inspectForecaster adds the fitted member's trials and the settings to the summary.
func (p *page) inspectForecaster(info forecast.Info) {
	p.Append(info.Summary())
	header := []string{"", "NLL", "", "through training"}
	section(p, "Fitted models, on the latest rows", "lrll", header, info.Trials, func(t forecast.Trial) []string {
		chosen := ""
		if t.Chosen {
			chosen = "chosen"
		}
		return []string{t.Name, decimals(t.NLL), chosen, describeHistory(t.History)}
	})
	p.Gap()
	p.Field("Settings", string(info.Settings))
	p.Field("Network", string(info.Network))
	p.Field("Training", string(info.Training))
}
