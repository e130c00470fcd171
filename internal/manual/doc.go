// Package manual holds the tests of the README and of docs. They run the examples of the pages that teach, and follow
// every link. After a change to what mixden prints, this puts the new output and pictures into those pages, and
// rewrites the list of flags:
//
//	go test ./internal/manual -update
//
// Each page is run from top to bottom, in an empty folder. A fenced block is treated by its language:
//
//	console   Each line that starts with "$ " is run by bash, and the lines up to the next one are its output.
//	go        A whole program. Its output is the text block that follows.
//	          If it starts with "import", it is a program's head, and the page's later ones are the body of main.
//	python    A whole program, likewise.
//	sh        Commands to build and test mixden itself. Each must be a line of .ci/run.
package manual
