package cli

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/internal/example"
)

func TestEverySettingHasAFlag(t *testing.T) {
	spelled := map[string]string{
		"targets": "target", "right": "right-censored", "left": "left-censored", "rules": "step",
	}
	flags := fitCommand().Flags()
	for _, settings := range []reflect.Type{reflect.TypeFor[mixden.Config](), reflect.TypeFor[mixden.Censoring]()} {
		for field := range settings.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "-" || name == "censoring" || !field.IsExported() {
				continue
			}
			if flags.Lookup(strings.ReplaceAll(name, "_", "-")) == nil && flags.Lookup(spelled[name]) == nil {
				t.Errorf("%s.%s has no flag", settings.Name(), field.Name)
			}
		}
	}
}

func TestRulesGoToTheirTargets(t *testing.T) {
	var s settings
	cmd := &cobra.Command{}
	s.declare(cmd)
	arguments := strings.Fields("--step 0 --min A=0,b=-inf --masses a=1,2 --masses a=3 --masses b=none --target a,b")
	err := cmd.ParseFlags(arguments)
	if err != nil {
		t.Fatal(err)
	}
	config, err := s.finish("")
	want := map[string]mixden.Rules{
		"a": {Step: new(0.0), Min: new(0.0), Masses: []float64{1, 2, 3}},
		"b": {Step: new(0.0), Min: new(math.Inf(-1)), Masses: []float64{}},
	}
	if err != nil || !reflect.DeepEqual(config.Rules, want) {
		t.Errorf("got %+v, %v; want %+v", config.Rules, err, want)
	}
}

func TestMarkersWithCommas(t *testing.T) {
	for text, want := range map[string][]string{
		"-200":          {"-200"},
		"-999,-9999":    {"-999,-9999", "-999", "-9999"},
		"n/a, see note": {"n/a, see note", "n/a", "see note"},
		"12,5x":         {"12,5x"},
		"-999,0":        nil,
	} {
		var in input
		if err := in.addMissing(text); !reflect.DeepEqual(in.Missing, want) || (err != nil) != (want == nil) {
			t.Errorf("--missing %q gave %q, %v; want %q", text, in.Missing, err, want)
		}
	}
}

func TestEveryProblemHasAPresentation(t *testing.T) {
	for _, problem := range example.Problems {
		if p, ok := presentations[problem.Name]; !ok || len(p.probes[0]) != len(problem.Inputs) {
			t.Errorf("%s has no presentation that fits it", problem.Name)
		}
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"Zürich 東京 a\\b":       "Zürich 東京 a\\b",
		"a\x1b[2J\r\nb\t":      `a\x1b[2J\r\nb\t`,
		"\u009b\u202e\xff\x7f": `\u009b\u202e` + "\ufffd" + `\x7f`,
	} {
		if got := printable(text); got != want {
			t.Errorf("printable(%q) = %q, want %q", text, got, want)
		}
	}
}
