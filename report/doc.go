// Package report judges a model on some data, and shows it as one HTML page that needs no network.
//
//	r, err := report.New(ctx, model, test, report.Options{})
//	fmt.Println(r.Verdict[0].Answer)
//	err = r.WriteHTML(file)
//
// Every count of rows, dots and cells is bounded, so the page's size doesn't grow with the data.
// The same model and data give the same bytes. docs/report.md has the rules behind the verdict.
package report
