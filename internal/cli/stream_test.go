package cli_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A rig is a folder with a small model m, and its training rows.
type rig struct {
	dir  string
	text []byte
	rows *table.Table
}

func newRig(t *testing.T) rig {
	random, text := rand.New(rand.NewPCG(1, 2)), []byte("id,x,shop,y\n")
	for row := range 400 {
		x, shop := fmt.Sprint(random.Float64()), []string{"a", "b"}[row%2]
		y := fmt.Sprint(random.NormFloat64())
		switch {
		case row >= 300 && row%9 == 0:
			x = ""
		case row >= 300 && row%7 == 0:
			shop = "new"
		case row%11 == 0:
			y = ""
		}
		text = fmt.Appendf(text, "%d,%s,%s,%s\n", row, x, shop, y)
	}
	r := rig{t.TempDir(), text, sure(table.Read(bytes.NewReader(text)))}
	r.run(t, r.batches(300, 300), "fit - --target y --ignore id --hidden 4 --epochs 2 -q -o m")
	return r
}

func span(from, to int) (rows []int) {
	for row := from; row < to; row++ {
		rows = append(rows, row)
	}
	return rows
}

// batches returns the first rows as an Arrow stream. On a pipe, each batch is a chunk.
func (r rig) batches(rows, size int) []byte {
	var stream bytes.Buffer
	w := sure(table.NewWriter(&stream, "arrow"))
	for from := 0; from < rows; from += size {
		sure(0, w.Write(r.rows.Take(span(from, min(from+size, rows)))))
	}
	return sure(&stream, w.Close()).Bytes()
}

func (r rig) command(t *testing.T, call string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "mixden", strings.Fields(call)...)
	cmd.Dir = r.dir
	return cmd
}

func (r rig) run(t *testing.T, input []byte, call string) (stdout, stderr string) {
	t.Helper()
	var out, notes strings.Builder
	cmd := r.command(t, call)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(input), &out, &notes
	if err := cmd.Run(); err != nil {
		t.Fatalf("%s: %v: %s", call, err, &notes)
	}
	return out.String(), notes.String()
}

func TestResultsDoNotDependOnChunks(t *testing.T) {
	r := newRig(t)
	for _, call := range []string{
		"predict m - --keep id,shop --stats mean,novelty,pit --cdf x --format jsonl",
		"predict m - --mixture --keep id",
		"sample m - -n 3 --keep id",
		"eval m - --json --importance",
	} {
		want, wantNotes := r.run(t, r.batches(400, 400), call)
		got, notes := r.run(t, r.batches(400, 37), call)
		if got != want || notes != wantNotes || strings.Count(notes, "of 400 rows") != 2 {
			t.Errorf("%s: the results differ, or the notes:\n%s\n%s", call, notes, wantNotes)
		}
	}
}

func TestEvalEqualsTheLibrarysOnTheWholeTable(t *testing.T) {
	r := newRig(t)
	text, _ := r.run(t, r.batches(400, 50), "eval m - --json")
	var got mixden.Evaluation
	sure(0, json.Unmarshal([]byte(text), &got))
	whole := sure(table.Options{Name: "standard input"}.Read(bytes.NewReader(r.batches(400, 400))))
	want := sure(sure(mixden.Load(filepath.Join(r.dir, "m"))).Evaluate(t.Context(), whole))
	if !reflect.DeepEqual(&got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestEachBatchIsAnsweredBeforeTheNextIsSent(t *testing.T) {
	r := newRig(t)
	cmd := r.command(t, "predict m - --format arrow --keep id")
	stdin, stdout := sure(cmd.StdinPipe()), sure(cmd.StdoutPipe())
	sure(0, cmd.Start())
	w, row := sure(table.NewWriter(stdin, "arrow")), 0
	sure(0, w.Write(r.rows.Take([]int{row})))
	for answer, err := range (table.Options{Specs: []table.Spec{{Name: "id"}}}).ReadChunks(stdout) {
		if got := sure(sure(answer, err).Column("id")).Floats(); len(got) != 1 || got[0] != float64(row) {
			t.Fatalf("got the rows %v, want %d", got, row)
		}
		if row++; row < 3 {
			sure(0, w.Write(r.rows.Take([]int{row})))
		} else {
			sure(0, stdin.Close())
		}
	}
	sure(0, cmd.Wait())
}

func TestALateErrorLeavesNoFile(t *testing.T) {
	r := newRig(t)
	rows := "id,x,shop\n" + strings.Repeat("1,0.5,a\n", 70_000)
	for _, c := range []struct{ last, flags, want string }{
		{"2,oops,a", "-o out.csv", `input:70002: column "x": "oops" is not a number`},
		{"007,0.5,a", "--keep id -o out.parquet", `input:70002: column "id": "007" can't be copied as a number`},
	} {
		cmd := r.command(t, "predict m - --quantiles none "+c.flags)
		cmd.Stdin = strings.NewReader(rows + c.last)
		if message, _ := cmd.CombinedOutput(); !bytes.Contains(message, []byte(c.want)) || len(sure(os.ReadDir(r.dir))) != 1 {
			t.Errorf("got %s and the files %v, want %s", message, sure(os.ReadDir(r.dir)), c.want)
		}
	}
	r.run(t, []byte(rows+"007,0.5,a"), "predict m - --quantiles none --keep id --keep-as-text -o out.parquet")
}

func TestAnInterruptionEndsTheWaitForInput(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no signal to send")
	}
	r := newRig(t)
	cmd := r.command(t, "predict m - -o out.csv")
	stdin := sure(cmd.StdinPipe())
	sure(0, cmd.Start())
	// This is more than a pipe holds, so once it is written the command is reading.
	sure(io.WriteString(stdin, "x,shop\n"+strings.Repeat("0.5,a\n", 200_000)))
	sure(0, cmd.Process.Signal(os.Interrupt))
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 || len(sure(os.ReadDir(r.dir))) != 1 {
		t.Errorf("got %v and the files %v", cmd.ProcessState, sure(os.ReadDir(r.dir)))
	}
}

func TestAFolderOfParquetFilesIsOneTable(t *testing.T) {
	r := newRig(t)
	sure(0, os.Mkdir(filepath.Join(r.dir, "parts"), 0o777))
	parts := map[string][]int{"0.parquet": span(0, 150), "1.parquet": nil, "2.parquet": span(150, 400), "_SUCCESS": nil}
	for name, rows := range parts {
		var file bytes.Buffer
		w := sure(table.NewWriter(&file, "parquet"))
		sure(0, w.Write(r.rows.Take(rows)))
		sure(0, os.WriteFile(filepath.Join(r.dir, "parts", name), sure(&file, w.Close()).Bytes(), 0o666))
	}
	want, _ := r.run(t, r.text, "predict m - --keep id")
	got, notes := r.run(t, nil, "predict m parts --keep id")
	if got != want || !strings.Contains(notes, "2.parquet: row 157") {
		t.Errorf("the results differ, or the notes: %s", notes)
	}
	sure(0, os.WriteFile(filepath.Join(r.dir, "parts", "more.csv"), r.text, 0o666))
	for call, want := range map[string]string{
		"predict m parts -o parts/3.parquet": "a part of the input",
		"predict m parts":                    `files of two formats`,
	} {
		if message, _ := r.command(t, call).CombinedOutput(); !bytes.Contains(message, []byte(want)) {
			t.Errorf("%s: got %s, want %s", call, message, want)
		}
	}
}
