package manual

import (
	"bufio"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	_ "time/tzdata"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/mixden/mixden/internal/cli"
	"github.com/mixden/mixden/internal/kernel"
	_ "github.com/mixden/mixden/table/arrow"
	_ "github.com/mixden/mixden/table/parquet"
	_ "github.com/mixden/mixden/table/xlsx"
)

var update = flag.Bool("update", false, "put the examples' output into the pages")

var teaching = []string{
	"README.md", "docs/tutorial.md", "docs/recipes/*.md", "docs/ideas.md", "docs/series.md", "docs/forecasting.md",
	"docs/command.md", "docs/go.md", "docs/server.md",
	"docs/targets.md", "docs/questions.md", "docs/scores.md",
}

// shownOn is the instruction set whose output the pages show. With another, a fit may even choose another model.
const shownOn = "AVX-512"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"mixden": func() { os.Exit(cli.Main(os.Args[1:])) }})
}

func TestExamplesRunAndPrintWhatThePagesShow(t *testing.T) {
	if testing.Short() {
		t.Skip("each page fits a model")
	}
	for _, path := range pages(t, teaching...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			shown := read(t, path)
			blocks := blocksOf(shown)
			r := &reader{T: t, folder: t.TempDir()}
			r.follow(blocks)
			if *update {
				r.keepPictures(path)
			}
			printed := withBlocks(shown, blocks)
			report := t.Logf
			switch {
			case printed == shown:
				return
			case *update:
				write(t, path, printed)
				return
			case kernel.InstructionSet() == shownOn && wordsOf(printed) != wordsOf(shown):
				report = t.Errorf
			}
			report("run go test ./internal/manual -update, and see that the text still fits\n%s",
				diff.Diff("shown", []byte(shown), "printed", []byte(printed)))
		})
	}
}

var number = regexp.MustCompile(`-?\d[\d.]*(e[-+]\d+)?( m?s\b)?`)

// wordsOf leaves out numbers and alignment, since times and last digits differ from one machine to the next.
func wordsOf(text string) string {
	return strings.Join(strings.Fields(number.ReplaceAllString(text, "#")), " ")
}

// A reader does what a page says, as a user would.
type reader struct {
	*testing.T
	folder string
	server string // the address of the server that the page has started, if any
}

// follow runs the blocks, and replaces the output that they show.
func (r *reader) follow(blocks []block) {
	var guide guide
	defer guide.run(r)
	for i := 0; i < len(blocks); i++ {
		if used := guide.take(blocks[i:]); used > 0 {
			i += used - 1
			continue
		}
		switch b := &blocks[i]; b.language {
		case "console":
			var transcript strings.Builder
			for _, command := range commandsOf(*b) {
				transcript.WriteString(command + r.shell(strings.TrimSpace(command[1:])))
			}
			b.text = transcript.String()
		case "go", "python":
			if i++; i == len(blocks) || blocks[i].language != "text" {
				r.Fatalf("no text block shows the output of\n%s", b.text)
			}
			if output, ran := r.program(*b); ran {
				blocks[i].text = output
			}
		case "sh":
			r.checkRunByCI(*b)
		default:
			r.Errorf("a block of language %q can't be run:\n%s", b.language, b.text)
		}
	}
}

// keepPictures replaces the pictures that a page shows by those of the same names that its commands drew.
func (r *reader) keepPictures(page string) {
	for _, target := range linksOf(r.T, page) {
		if picture, err := os.ReadFile(filepath.Join(r.folder, filepath.Base(target))); err == nil {
			write(r.T, target, string(picture))
		}
	}
}

func (r *reader) output(cmd *exec.Cmd) string {
	if cmd.Dir == "" {
		cmd.Dir = r.folder
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}

// usualAddress is where the pages' servers listen. The test's own takes any free port in its place.
const usualAddress = "127.0.0.1:8080"

func (r *reader) shell(command string) string {
	if start, ok := strings.CutSuffix(command, "&"); ok {
		return r.serve(strings.Fields(start))
	}
	if strings.Contains(command, "curl") && (r.server == "" || !strings.Contains(command, usualAddress)) {
		r.Fatalf("%s asks no server that the page has started", command)
	}
	return r.output(exec.Command("bash", "-o", "pipefail", "-c", strings.ReplaceAll(command, usualAddress, r.server)))
}

var address = regexp.MustCompile(`127\.0\.0\.1:\d+`)

// serve starts a server for the rest of the page, and returns the line in which it gives its address.
func (r *reader) serve(args []string) string {
	cmd := exec.CommandContext(r.Context(), args[0], append(args[1:], "--addr", "127.0.0.1:0")...)
	cmd.Dir = r.folder
	stderr, err := cmd.StderrPipe()
	if err == nil {
		cmd.Stdout = cmd.Stderr
		err = cmd.Start()
	}
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it by then
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	r.server = address.FindString(line)
	if r.server == "" {
		r.Fatalf("%s printed no address, but %q", cmd, line)
	}
	return strings.ReplaceAll(line, r.server, usualAddress)
}

// program runs a block of Go or Python, unless this machine lacks what that needs.
func (r *reader) program(b block) (output string, ran bool) {
	if b.language == "python" {
		return r.python(b.text)
	}
	source := filepath.Join(r.TempDir(), "main.go")
	if err := os.WriteFile(source, []byte(b.text), 0o666); err != nil {
		r.Fatal(err)
	}
	build := exec.Command("go", "build", "-o", source+".exe", source)
	build.Dir = root
	r.output(build)
	return r.output(exec.Command(source + ".exe")), true
}

func (r *reader) python(source string) (output string, ran bool) {
	if err := exec.Command("python3", "-c", "import pandas, pyarrow").Run(); err != nil {
		r.Log("the Python example is left out, since it needs python3 with pandas and pyarrow")
		return "", false
	}
	packages, err := filepath.Abs(filepath.Join(root, "python", "src"))
	if err != nil {
		r.Fatal(err)
	}
	binary, err := exec.LookPath("mixden")
	if err != nil {
		r.Fatal(err)
	}
	cmd := exec.Command("python3", "-B", "-c", source)
	cmd.Env = append(os.Environ(), "PYTHONPATH="+packages, "MIXDEN_BINARY="+binary)
	return r.output(cmd), true
}

func (r *reader) checkRunByCI(b block) {
	script := read(r.T, ".ci/run")
	for line := range strings.Lines(b.text) {
		command, _, _ := strings.Cut(line, "#")
		if command = strings.TrimSpace(command); !strings.Contains(script, command) {
			r.Errorf(".ci/run doesn't run %q", command)
		}
	}
}
