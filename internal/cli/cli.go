// Package cli is the mixden command: flags to a Config or a Query, and results to text.
//
// Each command is one file and one line in commands. It declares its flags as a
// table of options, reads through an input, writes through an output, and leaves
// its error for [Main] to print.
package cli

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// commands are in the order of the help.
var commands = []func() *cobra.Command{
	demoCommand,
	exampleCommand,
	fitCommand,
	predictCommand,
	sampleCommand,
	explainCommand,
	forecastCommand,
	evalCommand,
	cvCommand,
	compareCommand,
	driftCommand,
	inspectCommand,
	reportCommand,
	serveCommand,
	mergeCommand,
}

// The exit statuses.
const (
	succeeded = iota
	failed
	calledWrongly
	drifted
)

// Main runs the command that args ask for, and returns the exit status.
func Main(args []string) int {
	signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error like any other, and cleanups run
	log.SetFlags(0)
	log.SetOutput(noteWriter{})
	root, ran := rootCommand(), false
	for _, newCommand := range commands {
		cmd := newCommand()
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			ran = true // cobra has no more complaints about the call
			return run(cmd, args)
		}
		root.AddCommand(cmd)
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	_, wrong := errors.AsType[wrongCall](err)
	switch {
	case err == nil || errors.Is(err, errReaderLeft):
		return succeeded
	case errors.Is(err, errDrifted):
		return drifted
	case wrong || !ran:
		notef("%s (see '%s --help')", strings.Join(strings.Fields(err.Error()), " "), cmd.CommandPath())
		return calledWrongly
	case errors.Is(err, context.Canceled):
		err = errInterrupted
	}
	notef("%v", err)
	return failed
}

func rootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "mixden",
		Short: "Predict a whole probability distribution for each row of a table",
		Long: `mixden learns from a table, and predicts a whole probability distribution for each
new row: its quantiles, its peaks, the chance of passing a limit, or random draws.`,
		Example: `  mixden demo
  mixden fit houses.csv --target price -o houses.mixden
  mixden predict houses.mixden listings.csv --survival 500000`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageFunc(usage)
	return root
}

// version is the module's, which the go command derives from the repository's tag or commit.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

// A wrongCall is an error in the arguments, whatever the files may hold.
type wrongCall struct{ error }

// wrong marks an error, if there is one, as a wrongCall.
func wrong(err error) error {
	if err == nil {
		return nil
	}
	return wrongCall{err}
}

func wrongf(format string, args ...any) error { return wrong(fmt.Errorf(format, args...)) }

// arguments accepts the arguments that a command's Use line names in capitals.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != len(names) {
			return fmt.Errorf("%s takes %s, but got %s", cmd.Name(), strings.Join(names, " and "), counted(len(args), "argument"))
		}
		return nil
	}
}
