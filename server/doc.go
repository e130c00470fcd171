// Package server answers questions about a model over HTTP.
//
//	handler, err := server.New(model, server.Options{})
//	mux.Handle("/houses/", http.StripPrefix("/houses", handler))
//
// The routes are these, and docs/server.md describes them:
//
//	POST /v1/predict    summaries of each row's distribution, or of their total
//	POST /v1/sample     random draws
//	POST /v1/explain    each input's part of a prediction
//	POST /v1/forecast   summaries of each step, or of their total, from a forecaster
//	POST /v1/evaluate   the scores on the text of a table that has the targets
//	POST /v1/read       the text of a table, as rows for the other routes
//	GET  /v1/model      the model's inputs and targets
//	GET  /openapi.json  all of this, with the model's own columns
//	GET  /healthz
//	GET  /metrics       for Prometheus
//	GET  /              a page with a control for each input
//
// Options, column names and numbers are those of the mixden command. The zero
// [Options] bound the memory, the work and the duration of every request. No value
// from a request is ever logged or made a metric's label.
package server
