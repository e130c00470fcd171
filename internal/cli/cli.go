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

	"github.com/mixden/mixden/internal/lists"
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
	root := rootCommand()
	root.AddCommand(append(Commands(), bridgeCommand())...)
	cmd, status, err := execute(context.Background(), root, args)
	switch status {
	case calledWrongly:
		notef("%s (see '%s --help')", strings.Join(strings.Fields(err.Error()), " "), cmd.CommandPath())
	case failed:
		notef("%v", err)
	}
	return status
}

// Commands returns the commands that the help lists.
func Commands() []*cobra.Command {
	return lists.Map(commands, func(newCommand func() *cobra.Command) *cobra.Command { return newCommand() })
}

// execute runs a command, or one of those under it. It returns the one that was called, and how that ended.
func execute(ctx context.Context, root *cobra.Command, args []string) (_ *cobra.Command, status int, _ error) {
	ran := false
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if run := cmd.RunE; run != nil {
			cmd.RunE = func(cmd *cobra.Command, args []string) error {
				ran = true // cobra has no more complaints about the call
				return run(cmd, args)
			}
		}
	}
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	_, wrong := errors.AsType[wrongCall](err)
	switch {
	case err == nil || errors.Is(err, errReaderLeft):
		return cmd, succeeded, nil
	case errors.Is(err, errDrifted):
		return cmd, drifted, nil
	case wrong || !ran:
		return cmd, calledWrongly, err
	case errors.Is(err, context.Canceled):
		return cmd, failed, errInterrupted
	}
	return cmd, failed, err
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
		Version: version(),
	}
	root.SetUsageFunc(usage)
	return root
}

// release is set by the linker, for a wheel or a released binary.
var release string

// version is the release's, or else the module's, which the go command derives from the repository's tag or commit.
func version() string {
	if release != "" {
		return release
	}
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
			wanted := strings.Join(names, " and ")
			return fmt.Errorf("%s takes %s, but got %s", cmd.Name(), wanted, counted(len(args), "argument"))
		}
		return nil
	}
}
