// Pretrain trains the forecasting network on simulated series. With its default flags it makes the embedded weights:
//
//	go run ./internal/pretrained/pretrain -o internal/pretrained/weights.mixden
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/mixden/mixden/internal/atomicfile"
	"github.com/mixden/mixden/internal/pretrained"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "pretrain:", err)
		os.Exit(1)
	}
}

func run() error {
	recipe := pretrained.EmbeddedRecipe()
	pflag.Uint64Var(&recipe.Seed, "seed", recipe.Seed, "the seed of the series and of the starting weights")
	pflag.IntVar(&recipe.Rounds, "rounds", recipe.Rounds, fmt.Sprintf("rounds of %d rows", pretrained.RowsInRound))
	pflag.IntSliceVar(&recipe.Hidden, "hidden", recipe.Hidden, "the widths of the hidden layers")
	pflag.IntVar(&recipe.Batch, "batch", recipe.Batch, "the number of rows in a batch")
	pflag.Float64Var(&recipe.Rate, "rate", recipe.Rate, "the highest learning rate")
	threads := pflag.Int("threads", 0, "the number of threads, which doesn't change the weights (default: all)")
	output := pflag.StringP("output", "o", "", "the file to write")
	pflag.Parse()
	if *output == "" {
		return errors.New("name the file to write with -o")
	}
	return atomicfile.Write(*output, func(w io.Writer) error {
		network, err := pretrained.Train(context.Background(), recipe, *threads, progress(recipe.Rounds))
		if err != nil {
			return err
		}
		return network.Write(w)
	})
}

// progress returns a function that prints the mean loss twenty times in all. No row is seen twice, so that is also
// the loss on new series.
func progress(rounds int) func(round int, loss float64) {
	started := time.Now()
	every := max(rounds/20, 1)
	var sum float64
	return func(round int, loss float64) {
		sum += loss
		if round%every == 0 {
			elapsed := time.Since(started).Round(time.Second)
			fmt.Printf("round %d of %d: loss %.4f after %v\n", round, rounds, sum/float64(every), elapsed)
			sum = 0
		}
	}
}
