package train

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// opened returns a Checkpointer for the fit of the given name, which saves after every step.
func opened(path, fit string) (*Checkpointer, error) {
	c := &Checkpointer{Threads: 1, Checkpoint: path, Every: time.Nanosecond}
	return c, c.Open(false, func(w io.Writer) error {
		_, err := io.WriteString(w, fit)
		return err
	})
}

// shortJob has two rounds of three steps.
func shortJob() Job {
	job := busyJob()
	job.Batch = 16
	job.Round = 3
	return job
}

func cancelled(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	return ctx
}

func TestAKillAfterAnyStepLosesNoStep(t *testing.T) {
	job := shortJob()
	unbroken := must((&Checkpointer{Threads: 1}).Run(t.Context(), job))[0]

	path := filepath.Join(t.TempDir(), "checkpoint")
	trainer := New(job)
	if err := must(opened(path, "a")).track(trainer); err != nil {
		t.Fatal(err)
	}
	var files [][]byte
	save := trainer.OnStep
	trainer.OnStep = func(trainer *Trainer) {
		save(trainer)
		files = append(files, must(os.ReadFile(path)))
	}
	if err := Run(t.Context(), []*Trainer{trainer}, 1); err != nil || len(files) != job.Steps {
		t.Fatalf("got %v after %d steps", err, len(files))
	}

	for i, file := range files {
		must(0, os.WriteFile(path, file, 0o666))
		c := must(opened(path, "a"))
		if step := c.file.loaded[0].Step; step != i {
			t.Errorf("after step %d, the file holds step %d", i, step)
		}
		if resumed := must(c.Run(t.Context(), job))[0]; !reflect.DeepEqual(resumed.State, unbroken.State) {
			t.Errorf("resuming from step %d gives another result", i)
		}
	}
}

func TestACheckpointNeverGoesBackwards(t *testing.T) {
	path := filepath.Join(t.TempDir(), "checkpoint")
	first := must(opened(path, "a"))
	must(first.Run(t.Context(), shortJob()))
	must(first.Run(t.Context(), shortJob(), shortJob()))
	want := must(os.ReadFile(path))

	// The same fit starts again, and is interrupted before it comes to its later jobs.
	must(must(opened(path, "a")).Run(cancelled(t), shortJob()))
	if !bytes.Equal(must(os.ReadFile(path)), want) {
		t.Error("the checkpoint changed")
	}
}

func TestACheckpointReplacesNoOtherFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(must(opened("theirs", "a")).Run(t.Context(), shortJob()))
	must(0, os.WriteFile("notes", []byte("the only copy of my notes"), 0o666))
	for path, want := range map[string]string{
		"theirs":         "other data or other settings",
		"notes":          "not a checkpoint",
		"nowhere/theirs": "write nowhere",
	} {
		if _, err := opened(path, "b"); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}

	logged := captureLog(t)
	c := must(opened("late", "b"))
	must(0, os.Rename("notes", "late"))
	must(c.Run(t.Context(), shortJob()))
	if got := string(must(os.ReadFile("late"))); !strings.HasSuffix(got, "my notes") || logged.Len() == 0 {
		t.Errorf("a file that came during the fit became %.20q, with the warning %q", got, logged)
	}
}

func captureLog(t *testing.T) *bytes.Buffer {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return &logged
}

func TestTrainingOutlastsAFailedWrite(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "checkpoint")
	logged := captureLog(t)
	c := must(opened(path, "a"))
	must(0, os.Remove(folder))
	c.Report = func(int, float64, Point) { must(0, os.MkdirAll(folder, 0o777)) }
	must(c.Run(t.Context(), shortJob()))

	if got := logged.String(); strings.Count(got, "\n") != 2 || !strings.Contains(got, "could not be saved") {
		t.Errorf("got the warnings %q, want one of the failure and one of its end", got)
	}
	if !must(opened(path, "a")).file.loaded[0].Done {
		t.Error("the checkpoint did not catch up")
	}
}

func TestResumingNeedsACheckpoint(t *testing.T) {
	c := &Checkpointer{Checkpoint: filepath.Join(t.TempDir(), "absent")}
	if err := c.Open(true, func(io.Writer) error { return nil }); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
