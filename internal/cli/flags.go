package cli

import (
	"encoding/csv"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// An option is one line of a command's table of flags.
type option struct {
	// name is the flag's, followed by any one-letter form: "output o".
	name  string
	value pflag.Value
	// usage has the placeholder for the value in backquotes.
	usage string
	// complete offers values to the shell. If it is nil, none are offered.
	complete cobra.CompletionFunc
}

// declare adds flags to a command, under a heading of its help.
func declare(cmd *cobra.Command, heading string, options []option) {
	cmd.Flags().SortFlags = false
	for _, o := range options {
		name, letter, _ := strings.Cut(o.name, " ")
		flag := cmd.Flags().VarPF(o.value, name, letter, o.usage)
		flag.Annotations = map[string][]string{groupKey: {heading}}
		if o.value.Type() == "bool" {
			flag.NoOptDefVal = "true"
		} else if o.complete == nil {
			o.complete = cobra.NoFileCompletions
		}
		if o.complete != nil && client.Load() == nil { // cobra would keep it for ever
			_ = cmd.RegisterFlagCompletionFunc(name, o.complete) // fails only for an unknown flag
		}
	}
}

// require makes flags compulsory.
func require(cmd *cobra.Command, names ...string) {
	cmd.PreRunE = func(*cobra.Command, []string) error {
		for _, name := range names {
			if !cmd.Flags().Changed(name) {
				return errors.New(cmd.Name() + " needs --" + name)
			}
		}
		return nil
	}
}

// A setter is a flag's value, which stores what the user typed.
type setter func(text string) error

func (s setter) Set(text string) error { return s(text) }
func (setter) String() string          { return "" }
func (setter) Type() string            { return "value" }

// A typed is a setter that knows the Go type of its value, such as "[]float64". The Python package's
// keywords take their types from it.
type typed struct {
	setter
	goType string
}

func (t typed) Type() string { return t.goType }

func typeName[T any]() string { return reflect.TypeFor[T]().String() }

// on is the value of a flag that takes none.
func on(dst *bool) typed { return to(dst, strconv.ParseBool) }

// to stores one value.
func to[T any](dst *T, parse func(string) (T, error)) typed {
	set := func(text string) (err error) {
		*dst, err = parse(text)
		return err
	}
	return typed{set, typeName[T]()}
}

// optional stores a value for which 0 is a setting of its own.
func optional[T any](dst **T, parse func(string) (T, error)) typed {
	set := func(text string) error {
		*dst = new(T)
		return to(*dst, parse).Set(text)
	}
	return typed{set, typeName[T]()}
}

// list appends values that commas separate. As in CSV, double quotes protect a comma.
func list[T any](dst *[]T, parse func(string) (T, error)) typed {
	set := func(text string) error {
		reader := csv.NewReader(strings.NewReader(text))
		reader.LazyQuotes, reader.TrimLeadingSpace = true, true
		records, err := reader.ReadAll()
		if err != nil || len(records) == 0 {
			return errors.New("expected a list with commas between its items")
		}
		for _, item := range slices.Concat(records...) {
			value, err := parse(item)
			if err != nil {
				return err
			}
			*dst = append(*dst, value)
		}
		return nil
	}
	return typed{set, typeName[[]T]()}
}

// listOrNone is list for a flag that has a default, which "none" empties.
func listOrNone[T any](dst *[]T, parse func(string) (T, error)) typed {
	set := func(text string) error {
		if text == "none" {
			*dst = []T{}
			return nil
		}
		return list(dst, parse).Set(text)
	}
	return typed{set, typeName[[]T]()}
}

// The library takes a zero or an empty value to mean "choose for me". That is
// never what a user who types one means, so word, count and positive refuse it.

func word(text string) (string, error) {
	if text == "" {
		return "", errors.New("it is empty")
	}
	return text, nil
}

func count(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 {
		return 0, errors.New("expected a whole number from 1 up")
	}
	return n, nil
}

func positive(text string) (float64, error) {
	x, err := finite(text)
	if err != nil || x <= 0 {
		return 0, errors.New("expected a number above 0")
	}
	return x, nil
}

func whole(text string) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < 0 {
		return 0, errors.New("expected a whole number from 0 up")
	}
	return n, nil
}

func seed(text string) (uint64, error) {
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("expected a whole number from 0 up")
	}
	return n, nil
}

// number accepts the infinities.
func number(text string) (float64, error) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(x) {
		return 0, errors.New("expected a number")
	}
	return x, nil
}

func finite(text string) (float64, error) {
	x, err := number(text)
	if math.IsInf(x, 0) {
		return 0, errors.New("expected a finite number")
	}
	return x, err
}

func oneOf(choices ...string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !slices.Contains(choices, text) {
			return "", errors.New("choose from " + strings.Join(choices, ", "))
		}
		return text, nil
	}
}

// choice is the option for a flag that takes one of a few words.
func choice(name string, dst *string, usage string, choices ...string) option {
	return option{name, to(dst, oneOf(choices...)), usage + ": " + strings.Join(choices, "|"), words(choices...)}
}

func seedOption(dst *uint64) option {
	return option{"seed", to(dst, seed), "seed the random numbers with `N` (default 0)", nil}
}

func bfloat16Option(dst *bool) option {
	return option{"bfloat16", on(dst), "multiply faster in wide layers, with 8 significant bits, if the CPU can", nil}
}

// threadsOption is --threads, which never changes a result.
func threadsOption(dst *int) option {
	const most = 4096
	return option{"threads", to(dst, func(text string) (int, error) {
		n, err := count(text)
		return min(n, most), err
	}), "use at most `N` threads (default: one for each core)", nil}
}
