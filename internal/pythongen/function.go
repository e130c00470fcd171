package main

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A function is a command as Python calls it.
type function struct {
	name, command string
	// runner is the function of _run.py that does the work.
	runner, returns string
	summary         string
	paragraphs      []string
	// isVariant is true if the command has another function too, which has all of this one's keywords.
	isVariant           bool
	arguments, keywords []parameter
}

// A parameter is an argument or a flag.
type parameter struct {
	name, annotation, doc string
	// form tells _arguments.py how to spell a value.
	form           string
	choices        []string
	heading        string
	required, many bool
}

func (p parameter) declaration() string {
	switch {
	case p.many:
		return "*" + p.name + ": " + p.annotation
	case p.required:
		return p.name + ": " + p.annotation
	case p.form == "switch":
		return p.name + ": bool = False"
	}
	return p.name + ": " + p.annotation + " | None = None"
}

var functionNames = map[string]string{"eval": "evaluate", "cv": "cross_validate"}

// shellTalk matches a sentence of the help that holds only on a command line.
var shellTalk = regexp.MustCompile(`[^.]*(standard input|exit status|Ctrl-C keeps)[^.]*\.`)

func functionsOf(cmd *cobra.Command) ([]function, error) {
	f := function{name: cmp.Or(functionNames[cmd.Name()], cmd.Name()), command: cmd.Name(), summary: cmd.Short}
	f.runner, f.returns = resultOf(cmd)
	for paragraph := range strings.SplitSeq(cmd.Long, "\n\n") {
		if paragraph = strings.TrimSpace(shellTalk.ReplaceAllString(paragraph, "")); paragraph != "" {
			f.paragraphs = append(f.paragraphs, inKeywords(paragraph))
		}
	}
	var errs []error
	f.arguments, errs = argumentsOf(cmd.Use)
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "json" && flag.Name != "plan-only" { // a Result has both forms, and search gives a plan
			p, err := keywordOf(flag)
			f.keywords = append(f.keywords, p)
			errs = append(errs, err)
		}
	})
	if cmd.Flags().Lookup("plan-only") == nil {
		return []function{f}, errors.Join(errs...)
	}
	search := f
	search.name, search.runner, search.returns, search.isVariant = "search", "plan", "Plan", true
	search.summary = "Choose the networks as fit does, and return a plan that fit can follow with plan="
	search.paragraphs = nil
	return []function{f, search}, errors.Join(errs...)
}

// resultOf tells a command's kind of result by its flags.
func resultOf(cmd *cobra.Command) (runner, returns string) {
	flags := cmd.Flags()
	switch {
	case flags.Lookup("format") != nil:
		return "table", "Frame"
	case flags.Lookup("json") != nil:
		return "result", "Result"
	case flags.Lookup("figure") != nil:
		return "report", "Report"
	case strings.HasSuffix(cmd.Use, "-o MODEL"):
		return "model", "Model"
	}
	return "foreground", "None"
}

const (
	aModel = "Model | Path"
	aTable = "A pandas, Polars or Arrow table, a dict of columns, or the path of a file or folder."
)

// knownArguments are by their names in a command's usage line.
var knownArguments = map[string]parameter{
	"DATA":    {name: "data", annotation: "Table", doc: aTable, required: true},
	"MODEL":   {name: "model", annotation: aModel, doc: "A model, or its file.", required: true},
	"A":       {name: "a", annotation: aModel, doc: "A model, or its file.", required: true},
	"B":       {name: "b", annotation: aModel, doc: "Another.", required: true},
	"PART...": {name: "parts", annotation: aModel, doc: "Models from fit with member=, or their files.", many: true},
	"FILE":    {name: "file", annotation: "Model | Table", doc: "A model, a table or a path.", required: true},
	"NAME":    {name: "name", annotation: "str", doc: "The problem's name.", required: true, form: "word"},
	"[NAME]":  {name: "name", annotation: "str", doc: "The problem's name.", form: "word"},
	"[MODEL]": {name: "model_or_data", annotation: "Model | Table", doc: "A model, or else the data."},
}

func argumentsOf(usage string) (arguments []parameter, errs []error) {
	usage, _, _ = strings.Cut(usage, " -")
	for _, name := range strings.Fields(usage)[1:] {
		p, ok := knownArguments[name]
		if !ok {
			errs = append(errs, fmt.Errorf("add the argument %s to knownArguments", name))
		}
		p.form = cmp.Or(p.form, "argument")
		p.required = p.required && (len(arguments) == 0 || arguments[0].required)
		arguments = append(arguments, p)
	}
	return arguments, errs
}

// types has the Python type and the form for each Go type of a flag's value.
var types = map[string]struct{ annotation, form string }{
	"bool":            {"bool", "switch"},
	"int":             {"int", "one"},
	"int64":           {"int", "one"},
	"uint64":          {"int", "one"},
	"float64":         {"float", "one"},
	"string":          {"str", "one"},
	"value":           {"Value", "one"},
	"time.Duration":   {"float | str", "seconds"},
	"table.Header":    {"bool", "yes or no"},
	"span":            {"tuple[int, int]", "range"},
	"query.Grid":      {"tuple[float, float, int]", "range"},
	"[]int":           {"int | Sequence[int]", "list"},
	"[]float64":       {"float | Sequence[float]", "list"},
	"[]string":        {"str | Sequence[str]", "list"},
	"[]query.Value":   {"Value | Sequence[Value]", "list"},
	"[]cli.rule":      {"float | Mapping[str, float]", "list"},
	"[]cli.condition": {"Mapping[str, Value]", "list"},
	"[]query.Limits":  {"tuple[Value | None, Value | None] | Sequence[tuple[Value | None, Value | None]]", "ranges"},
	"[]marker":        {"Value | Sequence[Value]", "repeated"},
	"masses":          {"Sequence[float] | Mapping[str, Sequence[float]]", "masses"},
}

// ownFiles are the flags whose FILE is no table.
var ownFiles = map[string]string{"output": "Path", "checkpoint": "Path", "token-file": "Path", "plan": "Plan | Path"}

// ownDocs are for the flags that act otherwise in Python.
var ownDocs = map[string]string{
	"output": "Write the result to this file. A table is then not returned.",
	"format": "The file's format (default: by its extension). With no output, return the table as bytes in this one.",
	"header": "Whether a file's first row names the columns.",
}

var listedChoices = regexp.MustCompile(`: ([\w-]+(?:\|[\w-]+)+)$`)

func keywordOf(flag *pflag.Flag) (parameter, error) {
	placeholder, usage := pflag.UnquoteUsage(flag)
	t, ok := types[flag.Value.Type()]
	if !ok {
		return parameter{}, fmt.Errorf("add the type %s of --%s to types", flag.Value.Type(), flag.Name)
	}
	p := parameter{name: keyword(flag.Name), annotation: t.annotation, form: t.form}
	p.heading = strings.Join(flag.Annotations["group"], "")
	switch choices := listedChoices.FindStringSubmatch(usage); {
	case placeholder == "FILE" || ownFiles[flag.Name] != "":
		p.annotation, p.form = cmp.Or(ownFiles[flag.Name], "Table"), "file"
	case placeholder == "MODEL":
		p.annotation, p.form = aModel, "file"
	case placeholder == "VALUE" && p.annotation == "str":
		p.annotation = "float | str"
	case choices != nil && p.annotation == "str":
		p.choices = strings.Split(choices[1], "|")
		p.annotation = "Literal[" + quoted(p.choices) + "]"
	case p.form == "list" && strings.Contains(usage, " or none"):
		p.form = "list or none"
		usage = strings.Replace(usage, " or none", " or [] for none", 1)
	}
	subject, _, _ := strings.Cut(p.heading, " (") // many a usage goes on from its heading
	p.doc = subject + ": " + inKeywords(usage) + "."
	p.doc = cmp.Or(ownDocs[flag.Name], p.doc)
	return p, nil
}

func keyword(flag string) string {
	if slices.Contains([]string{"from", "in", "class", "lambda", "with", "as", "for", "global"}, flag) {
		return flag + "_"
	}
	return strings.ReplaceAll(flag, "-", "_")
}

var flagInText = regexp.MustCompile(`--[a-z][a-z0-9-]*`)

// inKeywords puts keywords in the place of a text's flags.
func inKeywords(text string) string {
	return flagInText.ReplaceAllStringFunc(text, func(flag string) string { return "`" + keyword(flag[2:]) + "`" })
}
