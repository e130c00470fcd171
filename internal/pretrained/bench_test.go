package pretrained

import (
	"testing"

	"github.com/mixden/mixden/internal/nn"
)

func BenchmarkSimulateRound(b *testing.B) {
	data := nn.NewData(RowsInRound, inputCount(), 1, false)
	for round := 0; b.Loop(); round++ {
		simulateRound(data, 1, round, 1)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*RowsInRound), "ns/row")
}
