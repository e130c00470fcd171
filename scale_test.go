package mixden_test

import (
	"bytes"
	"context"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/table"
)

// parts fits each member apart, and takes it through a file.
func parts(
	t *testing.T,
	config mixden.Config,
	fit func(mixden.Config) (*mixden.Model, error),
) (models []*mixden.Model) {
	t.Helper()
	for member := config.Members - 1; member >= 0; member-- {
		config.Member = &member
		models = append(models, ok(mixden.Read(bytes.NewReader(saved(ok(fit(config)))))))
	}
	return models
}

func sameModel(t *testing.T, what string, got, want *mixden.Model, data *table.Table) {
	t.Helper()
	a, b := ok(got.Predict(t.Context(), data)), ok(want.Predict(t.Context(), data))
	for row := range data.Len() {
		if !reflect.DeepEqual(a.Joint(row), b.Joint(row)) || a.Novelty(row) != b.Novelty(row) {
			t.Fatalf("%s: row %d differs", what, row)
		}
	}
}

func TestMergedPartsPredictAsTheWholeFit(t *testing.T) {
	data := with(mixedRows(), mapped(mixedRows(), "a", func(a float64) float64 { return max(math.Round(4*a), 0) }))
	for name, config := range map[string]mixden.Config{
		"default":   {Targets: []string{"a"}, Effort: 0.3, Members: 5},
		"two":       {Targets: []string{"a", "b"}, Effort: 0.05, Members: 3},
		"truncated": {Targets: []string{"b"}, Censoring: mixden.Censoring{TruncatedBelow: "-9"}, Effort: 0.05, Members: 2},
		"plain":     {Targets: []string{"b"}, Hidden: []int{8}, Epochs: 5, Members: 7, Posterior: "last-layer"},
		"all rows":  {Targets: []string{"b"}, Hidden: []int{8}, Epochs: 5, Members: 2, Validation: new(0.0)},
	} {
		if testing.Short() && config.Effort > 0.1 {
			continue
		}
		whole, path := fit(t, data, config), filepath.Join(t.TempDir(), "plan")
		if err := ok(mixden.Search(t.Context(), data, config)).Save(path); err != nil {
			t.Fatal(err)
		}
		config.Plan = ok(mixden.LoadPlan(path))
		sameModel(t, name+" from its plan", fit(t, data, config), whole, data)
		merged := ok(
			mixden.Merge(
				parts(t, config, func(c mixden.Config) (*mixden.Model, error) { return mixden.Fit(t.Context(), data, c) })...),
		)
		sameModel(t, name+" merged", ok(mixden.Read(bytes.NewReader(saved(merged)))), whole, data)
		if held := whole.Info().HeldOut; held != nil && config.Posterior == "" {
			about(t, name+": the held-out NLL", merged.Info().HeldOut.NLL, held.NLL, 0.02)
		}
	}
}

func TestMergeNamesWhatIsWrong(t *testing.T) {
	data, config := generate("x y", 40, 1, line), quick()
	config.Members = 3
	on := func(data *table.Table) func(mixden.Config) (*mixden.Model, error) {
		return func(c mixden.Config) (*mixden.Model, error) { return mixden.Fit(t.Context(), data, c) }
	}
	good, otherData, plan := parts(
		t,
		config,
		on(data),
	), parts(
		t,
		config,
		on(generate("x y", 40, 2, line)),
	), ok(
		mixden.Search(t.Context(), data, config),
	)
	config.Seed = 5
	for reason, models := range map[string][]*mixden.Model{
		"member 0 is missing, member 2 is given 2 times": {good[0], good[0], good[1]},
		"part 3 of 3 comes from other data":              {good[0], good[1], otherData[2]},
		"part 3 of 3 comes from other settings":          {good[0], good[1], parts(t, config, on(data))[2]},
		"model 2 of 2 is whole":                          {good[0], fit(t, data, quick())},
	} {
		_, err := mixden.Merge(models...)
		refused(t, err, reason)
	}
	config.Plan = plan
	_, err := mixden.Fit(t.Context(), data, config)
	refused(t, err, "the plan comes from other data or other settings")
}

// inChunks streams a table a few rows at a time, sorted by its target.
func inChunks(data *table.Table) mixden.Stream { return inOrder(data, sortedBy(data, "y")) }

// inOrder streams some rows of a table, a few at a time.
func inOrder(data *table.Table, order []int) mixden.Stream {
	return func(yield func(*table.Table, error) bool) {
		for rows := range slices.Chunk(order, 700) {
			if !yield(data.Take(rows), nil) {
				return
			}
		}
	}
}

func TestAStreamThatFitsInMemoryIsATable(t *testing.T) {
	data := generate("x y", 1500, 1, line)
	if !bytes.Equal(
		saved(ok(mixden.FitStream(t.Context(), inChunks(data), quick()))),
		saved(ok(mixden.Fit(t.Context(), data.Take(sortedBy(data, "y")), quick()))),
	) {
		t.Error("FitStream and Fit differ")
	}
}

func TestASortedStreamLargerThanMemoryTrainsAsWell(t *testing.T) {
	trains(t)
	data, fresh := generate("x y", 400_000, 1, sineAroundAGap), generate("x y", 5000, 2, sineAroundAGap)
	for name, config := range map[string]mixden.Config{
		"plain":   {Hidden: []int{24, 24}, Epochs: 2, Optimizer: "soap"},
		"default": {Effort: 0.1},
	} {
		config.Memory = 1 << 20
		model := ok(mixden.FitStream(t.Context(), inChunks(data), config))
		about(t, name+": NLL", ok(model.Evaluate(t.Context(), fresh)).NLL, lineNLL, 0.025)
		if info := model.Info(); info.Rows != data.Len() || !model.TrainedOn(data) {
			t.Errorf("%s: trained on %d rows", name, info.Rows)
		}
	}
}

func TestAStreamKeepsHeldOutGroupsAndTimesFromTraining(t *testing.T) {
	// Each group has a level of its own, which a member that had seen the group would know.
	data := generate("g y", 30_000, 1, func(r *rand.Rand) []float64 {
		g := float64(r.IntN(60))
		return []float64{g, math.Sin(g*g) + 0.01*r.NormFloat64()}
	})
	for _, c := range []struct {
		group, by string
		low, high float64
	}{{low: 0, high: 0.1}, {group: "g", low: 0.4, high: 2}, {by: "g", low: 0.4, high: 2}} {
		config := mixden.Config{
			Targets:      []string{"y"},
			Features:     []string{"g"},
			Categorical:  []string{"g"},
			Group:        c.group,
			ValidateBy:   c.by,
			Hidden:       []int{0},
			Components:   1,
			Epochs:       3,
			LearningRate: 0.05,
			Memory:       1 << 19,
		}
		between(
			t,
			"held-out RMSE",
			ok(mixden.FitStream(t.Context(), inChunks(data), config)).Info().HeldOut.RMSE,
			c.low,
			c.high,
		)
	}
}

func TestAStreamResumesMergesAndLeavesNoFile(t *testing.T) {
	temporary := t.TempDir()
	data, config := generate("x y", 5000, 1, line), mixden.Config{Hidden: []int{4}, Epochs: 4, Members: 2, Memory: 1}
	checkpoint := filepath.Join(t.TempDir(), "checkpoint")
	t.Setenv("TMPDIR", temporary)
	stream := func(c mixden.Config) (*mixden.Model, error) { return mixden.FitStream(t.Context(), inChunks(data), c) }
	whole := ok(stream(config))
	sameModel(t, "merged", ok(mixden.Merge(parts(t, config, stream)...)), whole, data.Take([]int{0, 1, 2}))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config.Checkpoint, config.Progress = checkpoint, func(p mixden.Progress) {
		if p.Done > 0.4 {
			cancel()
		}
	}
	_, err := mixden.FitStream(ctx, inChunks(data), config)
	refused(t, err, "interrupted")
	config.Progress, config.Resume = nil, true
	if !bytes.Equal(saved(ok(stream(config))), saved(whole)) {
		t.Error("resuming gives other bytes")
	}
	if left := ok(os.ReadDir(temporary)); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}
