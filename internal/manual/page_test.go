package manual

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../.."

// A block is a fenced block of a page.
type block struct {
	language, text string
	from, to       int // where the text lies in the page
}

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func blocksOf(page string) (blocks []block) {
	for _, at := range fence.FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, block{language: page[at[2]:at[3]], text: page[at[4]:at[5]], from: at[4], to: at[5]})
	}
	return blocks
}

// withBlocks returns the page with its blocks' texts as they are now.
func withBlocks(page string, blocks []block) string {
	var rewritten strings.Builder
	done := 0
	for _, b := range blocks {
		rewritten.WriteString(page[done:b.from] + b.text)
		done = b.to
	}
	return rewritten.String() + page[done:]
}

var prompt = regexp.MustCompile(`(?m)^\$ (?:.*\\\n)*.*\n`)

// commandsOf returns the commands of a console block, each with its prompt and any lines that continue it.
func commandsOf(b block) []string { return prompt.FindAllString(b.text, -1) }

// pages returns the paths, from the root, that match the patterns.
func pages(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(root, pattern))
		if matches == nil {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, match := range matches {
			paths = append(paths, strings.TrimPrefix(filepath.ToSlash(match), root+"/"))
		}
	}
	return paths
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(root, path), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}
