package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/mixden/mixden/internal/bridge"
)

// client holds the call that the bridge is answering, and nil on a command line. Like the standard streams that it
// stands in for, it belongs to the whole process: a client that wants two commands at once starts two processes.
var client atomic.Pointer[bridge.Call]

// bridgeOnly are the commands whose results only a program can use.
var bridgeOnly = []func() *cobra.Command{describeCommand, functionCommand, rowsCommand, saveCommand}

func bridgeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "bridge",
		Short:  "Run the commands that the Python package sends on standard input",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Only the command that is called is built for each call, since building them all takes a millisecond.
			named := map[string]func() *cobra.Command{}
			for _, newCommand := range slices.Concat(commands, bridgeOnly) {
				named[newCommand().Name()] = newCommand
			}
			return bridge.Serve(cmd.Context(), os.Stdin, os.Stdout, func(ctx context.Context, call *bridge.Call) {
				answer(ctx, call, named)
			})
		},
	}
}

func answer(ctx context.Context, call *bridge.Call, named map[string]func() *cobra.Command) {
	if len(call.Args) == 0 || named[call.Args[0]] == nil {
		call.Send(bridge.Wrong, []byte("there is no such command; the package and the program are of different versions"))
		return
	}
	client.Store(call)
	cmd := named[call.Args[0]]()
	cmd.CompletionOptions.DisableDefaultCmd = true
	_, status, err := execute(ctx, cmd, call.Args[1:])
	client.Store(new(bridge.Call)) // frees the attachments, and drops a straggler's notes
	switch status {
	case failed:
		call.Send(bridge.Failed, []byte(printable(err.Error())))
	case calledWrongly:
		call.Send(bridge.Wrong, []byte(printable(err.Error())))
	default:
		call.Send(bridge.Done, nil)
	}
}

// attached returns the content that a client sent in place of a file, or nil.
func attached(path string) *bytes.Reader {
	if a := client.Load().Attachment(path); a != nil {
		return bytes.NewReader(a.Content)
	}
	return nil
}

// attachedModel reads a model that a client sent, the first time that it is asked for.
func attachedModel(a *bridge.Attachment, name string) (anyModel, error) {
	if model, ok := a.Parsed.(anyModel); ok {
		return model, nil
	}
	model, err := readAny(bytes.NewReader(a.Content), name)
	if err == nil {
		*a = bridge.Attachment{Parsed: model}
	}
	return model, err
}

// summaries returns where text for people goes.
func summaries() io.Writer {
	if call := client.Load(); call != nil {
		return call.Writer(bridge.Text)
	}
	return os.Stderr
}

var errNotAttached = errors.New("this command reads only what a client sends")
