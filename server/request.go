package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/mixden/mixden/query"
)

// Limits on a query, which is planned before the size of its answer is known.
const (
	maxQuestions = 512
	maxTextBytes = 1024
)

// checkQuery bounds the work of planning a query, and then plans it.
func (c *call) checkQuery(q query.Query) (query.Layout, error) {
	items := len(q.Stats) + len(q.Quantiles) + len(q.CDF) + len(q.Survival) + len(q.Excess) + len(q.Limited) +
		len(q.UpperShortfall) + len(q.LowerShortfall) + 2*len(q.MeanBetween) + len(q.Density) + len(q.Densest) +
		len(q.Given) + len(q.Keep)
	if items > maxQuestions {
		return query.Layout{}, excessive("the options list more than %d items; ask for fewer at a time", maxQuestions)
	}
	layout, err := q.Layout(c.model)
	if slices.ContainsFunc(slices.Concat(layout.Reads, q.Keep), func(name string) bool { return len(name) > maxTextBytes }) {
		return layout, excessive("an option names something longer than %d bytes", maxTextBytes)
	}
	return layout, err
}

// decode reads one JSON object. An unknown option is an error, so that a typo can't pass.
func decode(body []byte, request any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(request)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		return invalid("%s: expected a JSON %s, but found %.60s", cmp.Or(name, "the body"), jsonType(wrong.Type), wrong.Value)
	}
	switch _, syntax := errors.AsType[*json.SyntaxError](err); {
	case syntax || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return refuse(http.StatusBadRequest, "the body is not JSON: %v", err)
	case err != nil:
		return invalid("%.200s; /openapi.json lists the options", strings.TrimPrefix(err.Error(), "json: "))
	case len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0:
		return refuse(http.StatusBadRequest, "the body goes on after its JSON object")
	}
	return nil
}
