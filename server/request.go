package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mixden/mixden/query"
)

// Limits on the options, which are decoded and planned before the cost of the answer is known.
const (
	maxQuestions   = 512
	maxTextBytes   = 1024
	maxOptionBytes = 256 << 10
)

var errLongQuery = excessive("the options list more than %d items; ask for fewer at a time", maxQuestions)

// checkQuery bounds the work of planning a query, and then plans it.
func (c *call) checkQuery(q query.Query) (query.Layout, error) {
	if q.Size() > maxQuestions {
		return query.Layout{}, errLongQuery
	}
	layout, err := q.Layout(c.model)
	isLong := func(name string) bool { return len(name) > maxTextBytes }
	if slices.ContainsFunc(slices.Concat(layout.Reads, q.Keep), isLong) {
		return layout, excessive("an option names something longer than %d bytes", maxTextBytes)
	}
	return layout, err
}

// An option is a field of a struct that JSON sets.
type option struct {
	reflect.StructField
	key      string
	required bool
}

func optionsOf(t reflect.Type) (options []option) {
	for _, f := range reflect.VisibleFields(t) {
		key, _, optional := strings.Cut(f.Tag.Get("json"), ",")
		if key != "" && key != "-" {
			options = append(options, option{f, key, !optional})
		}
	}
	return options
}

// listNamed returns a request's list of rows that has some key, or nil.
func listNamed(r request, options []option, key string) *rowList {
	for _, o := range options {
		if o.Type == reflect.TypeFor[rowList]() && strings.EqualFold(o.key, key) {
			return reflect.ValueOf(r).Elem().FieldByIndex(o.Index).Addr().Interface().(*rowList)
		}
	}
	return nil
}

// decode fills a request from its body. Lists of rows are nearly all of that, so they stay as text.
func decode(body []byte, r request, options []option) error {
	if r, ok := r.(textRequest); ok {
		r.setText(body)
		return nil
	}
	if !json.Valid(body) {
		return refuse(http.StatusBadRequest, "the body is not JSON: %v", json.Unmarshal(body, new(struct{})))
	}
	object := gjson.ParseBytes(body)
	if !object.IsObject() {
		return invalid("the body: expected a JSON object")
	}
	var members []string
	size := 0
	for key, value := range object.ForEach {
		if list := listNamed(r, options, key.Str); list != nil {
			list.json = value
			continue
		}
		size += len(key.Raw) + len(value.Raw)
		if size > maxOptionBytes {
			return excessive("the options are over the limit of %d bytes; ask for less at a time", maxOptionBytes)
		}
		members = append(members, key.Raw+":"+withPlainIntegers(value, 1))
	}
	return decodeOptions([]byte("{"+strings.Join(members, ",")+"}"), r)
}

// withPlainIntegers spells 2.0 and 1e3 as 2 and 1000, in objects down to some depth. JSON has one type of number,
// but package json takes only the plain spelling for an integer.
func withPlainIntegers(value gjson.Result, depth int) string {
	if value.Type == gjson.Number && value.Num == math.Trunc(value.Num) && math.Abs(value.Num) < 1<<53 {
		return strconv.FormatInt(int64(value.Num), 10)
	}
	if !value.IsObject() || depth == 0 {
		return value.Raw
	}
	var members []string
	for key, member := range value.ForEach {
		members = append(members, key.Raw+":"+withPlainIntegers(member, depth-1))
	}
	return "{" + strings.Join(members, ",") + "}"
}

// decodeOptions refuses an unknown option, so that a typo can't pass.
func decodeOptions(object []byte, r request) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		name := wrong.Field[strings.LastIndex(wrong.Field, ".")+1:]
		return invalid("%s: expected a JSON %s, but found %.60s", name, jsonType(wrong.Type), wrong.Value)
	}
	if err != nil {
		return invalid("%.200s; /openapi.json lists the options", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}
