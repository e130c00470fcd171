package server

import (
	"reflect"
	"strings"

	"github.com/mixden/mixden/query"
	"github.com/mixden/mixden/table"
)

type object = map[string]any

const jsonMedia = "application/json"

var resultsSchema = object{
	"type":     "object",
	"required": []string{"rows"},
	"properties": object{
		"rows": object{
			"type":        "array",
			"items":       object{"type": "object"},
			"description": "Results under the mixden command's column names. An answer that doesn't exist is null.",
		},
		"notes": object{
			"type":        "array",
			"items":       object{"type": "string"},
			"description": "Anything in the rows that makes the results less sure.",
		},
	},
}

// openAPI describes the routes that a model has, from the types that they decode and encode.
func openAPI(s *served, opts Options) object {
	health := s.route("health", "Check that the server is up", jsonMedia, object{"type": "object"})
	health["security"] = []object{}
	description := s.schema(reflect.TypeFor[about](), "")
	paths := object{
		"/v1/model": object{"get": s.route("model", "Describe the model", jsonMedia, description)},
		"/metrics":  object{"get": s.route("metrics", "Metrics for Prometheus", "text/plain", object{"type": "string"})},
		"/healthz":  object{"get": health},
	}
	for _, op := range operations {
		if s.offers(op) {
			post := s.route(strings.TrimPrefix(op.path, "/v1/"), op.summary, jsonMedia, resultsSchema)
			post["requestBody"] = object{"required": true, "content": s.body(op.newRequest())}
			paths[op.path] = object{"post": post}
		}
	}
	document := object{
		"openapi": "3.1.0",
		"info":    object{"title": "mixden", "version": "1"},
		"servers": []object{{"url": "."}},
		"paths":   paths,
	}
	if opts.Token != "" {
		document["components"] = object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}}
		document["security"] = []object{{"token": []string{}}}
	}
	return document
}

func (s *served) route(id, summary, mediaType string, result object) object {
	failure := content("application/problem+json", s.schema(reflect.TypeFor[problem](), ""))
	return object{
		"operationId": id,
		"summary":     summary,
		"responses": object{
			"200":     object{"description": "Success.", "content": content(mediaType, result)},
			"default": object{"description": "The request was refused.", "content": failure},
		},
	}
}

func (s *served) body(r request) object {
	if _, isText := r.(textRequest); isText {
		return content("text/plain", object{"type": "string", "description": "CSV, TSV or JSON Lines."})
	}
	return content(jsonMedia, s.schema(reflect.TypeOf(r), ""))
}

func content(mediaType string, schema object) object {
	return object{mediaType: object{"schema": schema}}
}

// schema returns the JSON Schema of a type, which belongs to the option of the given name.
func (s *served) schema(t reflect.Type, name string) object {
	switch {
	case t == reflect.TypeFor[rowList]():
		return object{"type": "array", "items": s.rowSchema(name)}
	case t == reflect.TypeFor[query.Value]():
		return object{"type": []string{"number", "string"}, "description": "A number, a class, or the key of each row's own."}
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
	properties := object{}
	required := []string{}
	for _, o := range optionsOf(t) {
		property := s.schema(o.Type, o.key)
		if doc := o.Tag.Get("doc"); doc != "" {
			property["description"] = doc
		}
		properties[o.key] = property
		if o.required {
			required = append(required, o.key)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

var cellTypes = map[table.Kind][]string{
	table.Number:   {"number", "null"},
	table.Category: {"string", "number", "boolean", "null"},
	table.Time:     {"string", "null"},
}

func (s *served) rowSchema(list string) object {
	fields := s.fields()
	if list == "future" {
		fields = s.series.future
	}
	properties := object{}
	required := []string{}
	for _, f := range fields {
		properties[f.Name] = object{"type": cellTypes[f.Kind], "description": "A " + f.Kind.String() + "."}
		if !f.optional {
			required = append(required, f.Name)
		}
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
