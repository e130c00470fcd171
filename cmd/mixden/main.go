// Mixden predicts a whole probability distribution for each row of a table.
//
// Run "mixden demo" to see it work, and "mixden help" for its commands.
package main

import (
	"os"
	_ "time/tzdata" // --timezone must work where the system has no zone files

	"github.com/mixden/mixden/internal/cli"
	_ "github.com/mixden/mixden/table/arrow"
	_ "github.com/mixden/mixden/table/parquet"
	_ "github.com/mixden/mixden/table/xlsx"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
