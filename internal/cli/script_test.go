package cli_test

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mixden/mixden/internal/cli"
	_ "github.com/mixden/mixden/table/arrow"
	_ "github.com/mixden/mixden/table/parquet"
	_ "github.com/mixden/mixden/table/xlsx"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mixden": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

// TestScripts runs testdata/script. Each script starts with houses.csv in its folder.
func TestScripts(t *testing.T) {
	houses, err := os.ReadFile("testdata/houses.csv")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:   "testdata/script",
		Setup: func(env *testscript.Env) error { return os.WriteFile(env.WorkDir+"/houses.csv", houses, 0o666) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"await":   await,
			"library": library,
			"convert": convert,
		},
	})
}

// exits STATUS ARGS... runs mixden, which must end with that status, no result and one line that says why.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	exit, ok := ts.Exec("mixden", args[1:]...).(interface{ ExitCode() int })
	if !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", exit, args[0])
	}
	if message := ts.ReadFile("stderr"); strings.Count(message, "\n") != 1 || ts.ReadFile("stdout") != "" {
		ts.Fatalf("want no output, and one line on standard error")
	}
}

// await FILE waits for a command in the background to make a file.
func await(ts *testscript.TestScript, _ bool, args []string) {
	for range 12_000 {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	ts.Fatalf("%s never appeared", args[0])
}
