package server

import (
	"reflect"
	"strings"

	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

type object = map[string]any

// openAPI describes the routes that a model has, from the types that they decode and encode.
func openAPI(s *served, opts Options) object {
	failure := object{"description": "The request was refused.", "content": content("application/problem+json", s.schema(reflect.TypeFor[problem](), ""))}
	route := func(id, summary, contentType string, result object) object {
		return object{"operationId": id, "summary": summary,
			"responses": object{"200": object{"description": "Success.", "content": content(contentType, result)}, "default": failure}}
	}
	health := route("health", "Check that the server is up", "application/json", object{"type": "object"})
	health["security"] = []object{}
	paths := object{
		"/v1/model": object{"get": route("model", "Describe the model", "application/json", s.schema(reflect.TypeFor[about](), ""))},
		"/metrics":  object{"get": route("metrics", "Metrics for Prometheus", "text/plain", object{"type": "string"})},
		"/healthz":  object{"get": health},
	}
	results := object{"type": "object", "required": []string{"rows"}, "properties": object{
		"rows":  object{"type": "array", "items": object{"type": "object"}, "description": "Results under the mixden command's column names. An answer that doesn't exist is null."},
		"notes": object{"type": "array", "items": object{"type": "string"}, "description": "Anything in the rows that makes the results less sure."},
	}}
	for _, op := range operations {
		if s.offers(op) {
			post := route(strings.TrimPrefix(op.path, "/v1/"), op.summary, "application/json", results)
			post["requestBody"] = object{"required": true, "content": content("application/json", s.schema(reflect.TypeOf(op.newRequest()), ""))}
			paths[op.path] = object{"post": post}
		}
	}
	document := object{"openapi": "3.1.0", "info": object{"title": "mixden", "version": "1"}, "servers": []object{{"url": "."}}, "paths": paths}
	if opts.Token != "" {
		document["components"] = object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}}
		document["security"] = []object{{"token": []string{}}}
	}
	return document
}

func content(contentType string, schema object) object {
	return object{contentType: object{"schema": schema}}
}

// schema returns the JSON Schema of a type, which belongs to the option of the given name.
func (s *served) schema(t reflect.Type, name string) object {
	switch {
	case t == reflect.TypeFor[rowList]():
		return object{"type": "array", "items": s.rowSchema(name)}
	case t == reflect.TypeFor[query.Value]():
		return object{"type": []string{"number", "string"}, "description": "A number, or the key of each row's own."}
	case t.Kind() == reflect.String && name == "stats":
		return object{"type": "string", "enum": query.Stats()}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return s.schema(t.Elem(), name)
	case reflect.Slice:
		return object{"type": "array", "items": s.schema(t.Elem(), name)}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": s.schema(t.Elem(), name)}
	case reflect.Struct:
		return s.structSchema(t)
	}
	return object{"type": jsonType(t)}
}

func (s *served) structSchema(t reflect.Type) object {
	properties, required := object{}, []string{}
	for _, f := range reflect.VisibleFields(t) {
		if f.Anonymous || f.Tag.Get("json") == "-" {
			continue
		}
		name, _, optional := strings.Cut(f.Tag.Get("json"), ",")
		property := s.schema(f.Type, name)
		if doc := f.Tag.Get("doc"); doc != "" {
			property["description"] = doc
		}
		if properties[name] = property; !optional {
			required = append(required, name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func (s *served) rowSchema(list string) object {
	var fields []field
	switch list {
	case "history":
		fields = s.series.history
	case "future":
		fields = s.series.future
	default:
		fields = s.table.inputs
	}
	properties, required := object{}, []string{}
	for _, f := range fields {
		types := map[table.Kind][]string{table.Number: {"number"}, table.Category: {"string", "number", "boolean"}, table.Time: {"string"}}[f.Kind]
		properties[f.Name], required = object{"type": append(types, "null"), "description": "A " + f.Kind.String() + "."}, append(required, f.Name)
	}
	return object{"type": "object", "properties": properties, "required": required}
}

func jsonType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Bool:
		return "boolean"
	case reflect.Int, reflect.Uint64:
		return "integer"
	case reflect.Float64:
		return "number"
	case reflect.String:
		return "string"
	case reflect.Slice:
		return "array"
	}
	return "object"
}
