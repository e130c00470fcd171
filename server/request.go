package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"

	"github.com/mixden/mixden/internal/answer"
)

// Limits on a query, which is planned before the size of its answer is known.
const (
	maxQuestions = 512
	maxTextBytes = 1024
)

// questions are predict's flags. The doc tags go into the OpenAPI description.
type questions struct {
	Stats          []string  `json:"stats,omitzero" doc:"Summaries by name. The default is mean and sd; [] is none."`
	Quantiles      []float64 `json:"quantiles,omitzero" doc:"Levels. The default is 0.05, 0.5 and 0.95; [] is none."`
	CDF            []operand `json:"cdf,omitzero" doc:"The chance of being at most each value."`
	Survival       []operand `json:"survival,omitzero" doc:"The chance of being above each value."`
	Density        []operand `json:"density,omitzero" doc:"The density at each value."`
	Grid           grid      `json:"grid,omitzero" doc:"The density at evenly spaced values."`
	Modes          int       `json:"modes,omitzero" doc:"List so many peaks, joint over the targets."`
	Densest        []float64 `json:"densest,omitzero" doc:"The shortest regions that hold these levels of probability."`
	Intervals      int       `json:"intervals,omitzero" doc:"List up to so many intervals of each such region. The default is 3."`
	UpperShortfall []float64 `json:"upper_shortfall,omitzero" doc:"The mean above the quantiles at these levels."`
	LowerShortfall []float64 `json:"lower_shortfall,omitzero" doc:"The mean below the quantiles at these levels."`
	MeanBetween    []span    `json:"mean_between,omitzero" doc:"The mean of the outcomes between two values. An absent end is open."`
	Mixture        bool      `json:"mixture,omitzero" doc:"Give each whole distribution instead of summaries."`
}

type grid struct {
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
	Points int     `json:"points"`
}

type span struct {
	Low  operand `json:"low,omitzero"`
	High operand `json:"high,omitzero"`
}

// An operand is a number, or the name of a column that holds one for each row.
type operand string

func (o *operand) UnmarshalJSON(data []byte) error {
	if !isNumber(data) {
		return json.Unmarshal(data, (*string)(o))
	}
	*o = operand(data)
	return nil
}

func (q questions) query() (answer.Query, error) {
	if q.Mixture && !reflect.DeepEqual(q, questions{Mixture: true}) {
		return answer.Query{}, invalid("mixture gives whole distributions, so it has no room for other questions")
	}
	texts := func(operands []operand) (list []string) {
		for _, o := range operands {
			list = append(list, string(o))
		}
		return list
	}
	query := answer.Query{
		Stats: q.Stats, Quantiles: q.Quantiles, CDF: texts(q.CDF), Survival: texts(q.Survival), Density: texts(q.Density),
		Grid: answer.Grid(q.Grid), Modes: q.Modes, Densest: q.Densest, Intervals: q.Intervals,
		UpperShortfall: q.UpperShortfall, LowerShortfall: q.LowerShortfall, Threads: 1,
	}
	for _, s := range q.MeanBetween {
		query.MeanBetween = append(query.MeanBetween, answer.Limits{Low: string(s.Low), High: string(s.High)})
	}
	return query, nil
}

// subject is what predict and sample are asked about.
type subject struct {
	Rows  rowList            `json:"rows" doc:"Each row needs a key for every input. null is a missing value."`
	Keep  []string           `json:"keep,omitzero" doc:"Copy these keys of each row into its result."`
	Given map[string]operand `json:"given,omitzero" doc:"Suppose these values of some targets, and answer for the others."`
}

func (s *subject) complete(query answer.Query) answer.Query {
	query.Keep, query.Threads = s.Keep, 1
	for _, target := range slices.Sorted(maps.Keys(s.Given)) {
		query.Given = append(query.Given, answer.Condition{Target: target, Value: string(s.Given[target])})
	}
	return query
}

// operands lists the query's numbers and names of columns.
func operands(q answer.Query) []string {
	list := slices.Concat(q.CDF, q.Survival, q.Density)
	for _, limits := range q.MeanBetween {
		list = append(list, limits.Low, limits.High)
	}
	for _, condition := range q.Given {
		list = append(list, condition.Value)
	}
	return list
}

func checkQuery(q answer.Query) error {
	texts := slices.Concat(operands(q), q.Keep, q.Stats)
	if len(texts)+len(q.Quantiles)+len(q.Densest)+len(q.UpperShortfall)+len(q.LowerShortfall) > maxQuestions {
		return excessive("the options list more than %d items; ask for fewer at a time", maxQuestions)
	}
	if slices.ContainsFunc(texts, func(text string) bool { return len(text) > maxTextBytes }) {
		return excessive("an option names something longer than %d bytes", maxTextBytes)
	}
	return q.Validate()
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
