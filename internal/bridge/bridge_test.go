package bridge

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestKeptAttachmentsLastUntilTheyAreForgotten(t *testing.T) {
	requests := `{"attachments": [{"name": "a", "key": "k", "size": 3}, {"name": "b", "size": 2}]}` + "\nonexy" +
		`{"attachments": [{"name": "a", "key": "k"}, {"name": "b"}]}` + "\n" +
		`{"attachments": [{"name": "a", "key": "k"}, {"name": "b"}], "forget": ["k"]}` + "\n"
	var replies bytes.Buffer
	err := Serve(t.Context(), strings.NewReader(requests), &replies, func(_ context.Context, call *Call) {
		out := call.Writer(Output)
		fmt.Fprintf(out, "%s+", call.Attachment("a").Content)
		fmt.Fprintf(out, "%s", call.Attachment("b").Content)
		call.Send(Done, nil)
		call.Send(Note, []byte("too late"))
	})
	const done = "d\x00\x00\x00\x00"
	want := "o\x06\x00\x00\x00one+xy" + done + "o\x04\x00\x00\x00one+" + done + "o\x01\x00\x00\x00+" + done
	if err != nil || replies.String() != want {
		t.Errorf("got %q, %v; want %q", replies.String(), err, want)
	}
}

func TestACommandStopsWhenTheClientLeaves(t *testing.T) {
	requests, client := io.Pipe()
	go fmt.Fprintln(client, "{}")
	stopped := false
	err := Serve(t.Context(), requests, io.Discard, func(ctx context.Context, _ *Call) {
		client.Close()
		<-ctx.Done()
		stopped = true
	})
	if err != nil || !stopped {
		t.Errorf("got %v, and stopped is %v", err, stopped)
	}
}

func TestABadRequestIsAnError(t *testing.T) {
	for _, request := range []string{
		"hello\n",
		`{"attachments": [{"size": -1}]}` + "\n",
		`{"attachments": [{"size": 9}]}` + "\nshort",
	} {
		err := Serve(t.Context(), strings.NewReader(request), io.Discard, func(context.Context, *Call) {
			t.Errorf("%q was run", request)
		})
		if err == nil {
			t.Errorf("%q gave no error", request)
		}
	}
}
