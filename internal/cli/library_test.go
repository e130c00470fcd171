package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/xuri/excelize/v2"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/dist"
	"github.com/mixden/mixden/table"
)

// library CONFIG DATA MODEL PREDICTIONS SCORES does in Go what the commands did, and wants the same bytes and numbers.
func library(ts *testscript.TestScript, _ bool, args []string) {
	ctx := context.Background()
	var config mixden.Config
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &config))
	data, err := table.ReadFile(ts.MkAbs(args[1]))
	ts.Check(err)
	model, err := mixden.Fit(ctx, data, config)
	ts.Check(err)
	var saved bytes.Buffer
	if ts.Check(model.Write(&saved)); saved.String() != ts.ReadFile(args[2]) {
		ts.Fatalf("the models differ")
	}

	prediction, err := model.Predict(ctx, data)
	ts.Check(err)
	printed, err := table.ReadFile(ts.MkAbs(args[3]))
	ts.Check(err)
	for name, want := range map[string]func(dist.Mixture) float64{
		"mean":    dist.Mixture.Mean,
		"sd":      dist.Mixture.StdDev,
		"q0.05":   func(m dist.Mixture) float64 { return m.Quantile(0.05) },
		"cdf_300": func(m dist.Mixture) float64 { return m.CDF(300) },
	} {
		column, err := printed.Column(config.Targets[0] + "_" + name)
		ts.Check(err)
		for row := range data.Len() {
			if got, want := column.Floats()[row], want(prediction.At(row)); got != want {
				ts.Fatalf("row %d: %s is %v, want %v", row, name, got, want)
			}
		}
	}

	var got mixden.Evaluation
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[4])), &got))
	want, err := model.Evaluate(ctx, data)
	if ts.Check(err); got.NLL != want.NLL || got.CRPS != want.CRPS || got.Baseline.RMSE != want.Baseline.RMSE {
		ts.Fatalf("the scores are %+v, want %+v", got, want)
	}
}

// convert FROM TO saves a table in the format of TO's extension. For an extension
// .cut or .altered, it damages any file.
func convert(ts *testscript.TestScript, _ bool, args []string) {
	content, to := []byte(ts.ReadFile(args[0])), ts.MkAbs(args[1])
	switch {
	case strings.HasSuffix(to, ".cut"):
		content = content[:len(content)-100]
	case strings.HasSuffix(to, ".altered"):
		content[len(content)-100] ^= 1
	case strings.HasSuffix(to, ".xlsx"):
		content = workbook(ts, string(content))
	default:
		data, err := table.Read(bytes.NewReader(content))
		ts.Check(err)
		var converted bytes.Buffer
		writer, err := table.NewWriter(&converted, table.FormatOf(to))
		ts.Check(err)
		ts.Check(writer.Write(data))
		ts.Check(writer.Close())
		content = converted.Bytes()
	}
	ts.Check(os.WriteFile(to, content, 0o666))
}

func workbook(ts *testscript.TestScript, csv string) []byte {
	book := excelize.NewFile()
	defer book.Close()
	for row, line := range strings.Split(strings.TrimSpace(csv), "\n") {
		for column, text := range strings.Split(line, ",") {
			cell, err := excelize.CoordinatesToCellName(column+1, row+1)
			ts.Check(err)
			ts.Check(book.SetCellDefault("Sheet1", cell, text))
		}
	}
	buffer, err := book.WriteToBuffer()
	ts.Check(err)
	return buffer.Bytes()
}
