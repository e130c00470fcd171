package manual

import "strings"

// A guide is a Go program that a page gives in parts: its head, and then statements that are each followed by a block
// of their output.
type guide struct {
	head, body string
	outputs    []*block
}

// take adds the first of some blocks, if it is a part of the program, and returns the number that it has used.
func (g *guide) take(blocks []block) int {
	switch first := blocks[0]; {
	case first.language != "go":
		return 0
	case strings.HasPrefix(first.text, "import"):
		g.head = first.text
		return 1
	case g.head != "" && len(blocks) > 1 && blocks[1].language == "text":
		g.body += first.text + `fmt.Print("\f")` + "\n"
		g.outputs = append(g.outputs, &blocks[1])
		return 2
	}
	return 0
}

// run replaces the output that the page shows.
func (g *guide) run(r *reader) {
	if g.head == "" || r.Failed() {
		return
	}
	output, _ := r.program(block{language: "go", text: "package main\n" + g.head + "func main() {\n" + g.body + "}\n"})
	for i, text := range strings.Split(output, "\f")[:len(g.outputs)] {
		g.outputs[i].text = text
	}
}
