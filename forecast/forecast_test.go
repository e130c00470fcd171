package forecast_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/mixden/mixden"
	"github.com/mixden/mixden/forecast"
	"github.com/mixden/mixden/score"
	"github.com/mixden/mixden/table"
)

// shop returns a series with a past column and a known one. From the step changed on, the target and the past column
// are wild.
func shop(n, changed int) *table.Table {
	y := wave(n, 1)
	visits := wave(n, 2)
	price := wave(n, 3)
	for i := changed; i < n; i++ {
		y[i] = -1e4 - y[i]
		visits[i] = 1e6 * visits[i]
	}
	return steps(table.Numbers("visits", visits), table.Numbers("price", price), table.Numbers("y", y))
}

func shopConfig() forecast.Config {
	return forecast.Config{
		Time:    []string{"t"},
		Horizon: 5,
		Known:   []string{"price"},
		Window:  6,
		LSTM:    []int{4, 3},
		Options: mixden.Config{
			Hidden:      []int{8},
			Kernel:      "laplace",
			Dropout:     []float64{0.1},
			Adversarial: "twice",
			Members:     2,
			Epochs:      3,
		},
	}
}

func TestValuesAfterTheOriginChangeNothing(t *testing.T) {
	const origin, horizon = 160, 5
	honest := shop(200, 200)
	changed := shop(200, origin)
	history := honest.Take(upTo(origin))
	config := shopConfig()
	model := must(forecast.Fit(t.Context(), history, config))
	next := must(model.Forecast(t.Context(), history, honest))
	if other := must(model.Forecast(t.Context(), history, changed)); !slices.Equal(medians(next), medians(other)) {
		t.Error("the future's targets and past columns changed the forecast")
	}
	// A backtest holds the later rows throughout, yet must score just this forecast.
	for _, data := range []*table.Table{honest, changed} {
		e := must(forecast.Backtest(t.Context(), data, config, forecast.Rolling{Origins: 1}))
		for step := range horizon {
			y := must(data.Column("y")).Floats()[origin+step]
			if got, want := e.Targets[0].Steps[step].CRPS, score.CRPS(next.At(step), y); got != want {
				t.Errorf(
					"step %d: the backtest's CRPS is %v, and that of the forecast from the history alone %v",
					step+1,
					got,
					want,
				)
			}
		}
	}
}

func TestHeldOutRowsNeverReachTraining(t *testing.T) {
	losses := func(data *table.Table) (training []float64) {
		config := shopConfig()
		config.Options.Validation = new(0.2)
		config.Options.Members = 1
		config.Options.Progress = func(p mixden.Progress) { training = append(training, p.Training) }
		must(forecast.Fit(t.Context(), data, config))
		return training
	}
	if honest, changed := losses(
		shop(200, 200),
	), losses(
		shop(200, 160),
	); len(honest) == 0 ||
		!slices.Equal(honest, changed) {
		t.Errorf("the training losses are %v, and with other held-out rows %v", honest, changed)
	}
}

func TestOneSeedGivesTheSameBytes(t *testing.T) {
	data := shop(300, 300)
	shuffled := data.Take(newRand(1).Perm(300))
	for _, config := range []forecast.Config{shopConfig(), byStep(5)} {
		config.Options.Threads = 1
		want := fileOf(must(forecast.Fit(t.Context(), data, config)))
		config.Options.Threads = 5
		if !bytes.Equal(fileOf(must(forecast.Fit(t.Context(), shuffled, config))), want) {
			t.Error("five threads and shuffled rows give another model")
		}
	}
}

func TestAnInterruptedFitResumes(t *testing.T) {
	data := shop(300, 300)
	config := byStep(5)
	want := fileOf(must(forecast.Fit(t.Context(), data, config)))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	config.Options.Checkpoint = filepath.Join(t.TempDir(), "state")
	config.Options.Progress = func(p mixden.Progress) {
		if p.Network == 2 {
			cancel()
		}
	}
	_, err := forecast.Fit(ctx, data, config)
	interrupted, ok := errors.AsType[*forecast.Interrupted](err)
	if !ok || !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v, want an interruption", err)
	}
	must(must(forecast.Read(bytes.NewReader(fileOf(interrupted.Model)))).Forecast(t.Context(), data, nil))
	if config.Options.Resume = true; !bytes.Equal(fileOf(must(forecast.Fit(t.Context(), data, config))), want) {
		t.Error("the resumed fit gives another model")
	}
}

// lines returns a CSV file with a header and a row for each time.
func lines(header string, n int, time func(i int) string) *table.Table {
	return csv(
		header + "\n" + strings.Join(generate(n, func(i int) string { return fmt.Sprint(time(i), ",", 10+i%3) }), "\n"),
	)
}

func TestTimesGoOnAsTheyCame(t *testing.T) {
	paris := must(time.LoadLocation("Europe/Paris"))
	from := func(start time.Time, step time.Duration, layout string) func(int) string {
		return func(i int) string { return start.Add(time.Duration(i) * step).In(paris).Format(layout) }
	}
	autumn := time.Date(2023, time.October, 28, 0, 0, 0, 0, paris)
	for _, c := range []struct {
		header, want string
		time         func(int) string
	}{
		{"t,y", "[150]", func(i int) string { return fmt.Sprint(5 * i) }},
		{"year,y", "[2020]", func(i int) string { return fmt.Sprint(1990 + i) }},
		{"month,y", "[2022-07]", func(i int) string { return fmt.Sprintf("%d-%02d", 2020+i/12, 1+i%12) }},
		{"month,y", "[2022-07]", func(i int) string { return fmt.Sprintf("%d%02d", 2020+i/12, 1+i%12) }},
		{"time,y", "[2023-10-29T05:00:00+01:00]", from(autumn, time.Hour, time.DateTime)}, // 02:00 comes twice
		{"day,hour,y", "[2023-10-29 5]", from(autumn, time.Hour, "2006-01-02,15")},
		{"day,clock,y", "[2023-10-28 15:00:00]", from(autumn, 30*time.Minute, "2006-01-02,15:04")},
	} {
		names := strings.Split(c.header, ",")
		data := lines(c.header, 30, c.time)
		config := small(2, names[:len(names)-1]...)
		config.Options.Timezone = "Europe/Paris"
		keys := must(must(forecast.Fit(t.Context(), data, config)).Forecast(t.Context(), data, nil)).Keys().Columns()
		if got := fmt.Sprint(generate(len(keys), func(i int) string { return keys[i].Text(0) })); got != c.want {
			t.Errorf("%s: the first time is %s, want %s", c.header, got, c.want)
		}
	}
}

func TestGapsBlanksAndShortHistories(t *testing.T) {
	y := wave(400, 1)
	rng := newRand(5)
	for range 40 {
		y[rng.IntN(390)] = math.NaN()
	}
	y[399] = math.NaN()
	data := steps(
		table.Numbers("y", y),
	).Take(slices.DeleteFunc(upTo(400), func(i int) bool { return i > 100 && i < 140 || i%17 == 3 }))
	model := must(forecast.Fit(t.Context(), data, byStep(12)))
	if info := model.Info(); info.SkippedRows == 0 || info.Rows+info.SkippedRows != data.Len() {
		t.Errorf("%d rows and %d skipped, of %d", info.Rows, info.SkippedRows, data.Len())
	}
	settled := must(model.Forecast(t.Context(), data, nil))
	for step, median := range medians(settled) {
		within(t, "the median's error", median-100-10*math.Sin(2*math.Pi*float64(399+step)/12), -2, 2)
	}
	for _, rows := range []int{1, 3} {
		next := must(model.Forecast(t.Context(), data.Take(upTo(rows)), nil))
		within(t, "the sd after a short history, over that after a long one",
			next.At(5).StdDev()/settled.At(5).StdDev(), 2, 200)
		if len(next.Notes()) != 1 {
			t.Errorf("the notes are %q, want one", next.Notes())
		}
	}
}

func TestExactSeriesAndExtremeScales(t *testing.T) {
	noisy := wave(61, 1)
	for name, c := range map[string]struct {
		value     func(i int) float64
		tolerance float64
	}{
		"constant": {func(int) float64 { return 7.5 }, 0},
		"line":     {func(i int) float64 { return 0.37 * float64(i) }, 0.01},
		"tiny":     {func(i int) float64 { return 1e-9 * noisy[i] }, 4e-9},
		"offset":   {func(i int) float64 { return 1e9 + noisy[i] }, 4},
	} {
		data := steps(table.Numbers("y", generate(60, c.value)))
		next := must(must(forecast.Fit(t.Context(), data, byStep(3))).Forecast(t.Context(), data, nil))
		within(t, name+": the mean's error", next.At(0).Mean()-c.value(60), -c.tolerance, c.tolerance)
		within(t, name+": that of the paths",
			must(next.Paths(t.Context(), 0, 300, 0)).Max(0, 0, 1).Mean()-c.value(60), -c.tolerance, c.tolerance)
	}
}

func TestTheNaiveForecastScoresAsItShould(t *testing.T) {
	// Its errors are normal with variance 2, and a normal's expected CRPS is its sd over √π.
	e := must(
		forecast.Backtest(
			t.Context(),
			steps(table.Numbers("y", wave(3000, 1))),
			small(6, "t"),
			forecast.Rolling{Origins: 100},
		),
	)
	within(t, "the naive CRPS", e.NaiveCRPS/math.Sqrt(2/math.Pi), 0.92, 1.08)
	within(t, "its coverage", e.NaiveCoverage90, 0.86, 0.94)
	if got, want := []any{
		e.Origins,
		e.Rows,
		e.Season,
		e.First,
		e.Last,
	}, []any{
		100,
		600,
		12,
		"2400",
		"2994",
	}; !reflect.DeepEqual(
		got,
		want,
	) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadInputIsExplained(t *testing.T) {
	day := func(i int) string { return time.Date(2024, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) }
	but := func(row int, text string) *table.Table {
		return lines("day,y", 30, func(i int) string { return map[bool]string{true: text, false: day(i)}[i == row] })
	}
	good := lines("day,y", 30, day)
	with := func(change func(*forecast.Config)) forecast.Config {
		config := small(2)
		change(&config)
		return config
	}
	for want, c := range map[string]struct {
		data   *table.Table
		config forecast.Config
	}{
		"nil":                             {nil, small(2)},
		"no columns":                      {&table.Table{}, small(2)},
		"more than one row at 2024-01-05": {but(5, day(4)), small(2)},
		"2024-01-06T07:00:00Z is on none": {but(5, "2024-01-06 07:00"), small(2)},
		"to 2924-01-01":                   {but(5, "2924-01-01"), small(2)},
		"every row needs one":             {but(5, ""), small(2)},
		"two different times":             {good.Take([]int{0}), small(2)},
		"needs at least 35":               {good, small(25)},
		"needs --horizon":                 {good, small(0)},
		"both a target and known":         {good, with(func(c *forecast.Config) { c.Known = []string{"y"} })},
		"--weight":                        {good, with(func(c *forecast.Config) { c.Options.Weight = "y" })},
		"takes no plan":                   {good, with(func(c *forecast.Config) { c.Options.Plan = &mixden.Plan{} })},
		"fitted in parts":                 {good, with(func(c *forecast.Config) { c.Options.Member = new(0) })},
		"a season's length":               {good, with(func(c *forecast.Config) { c.Seasons = []int{1} })},
		"an LSTM layer's width":           {good, with(func(c *forecast.Config) { c.LSTM = []int{-1} })},
	} {
		_, err := forecast.Fit(t.Context(), c.data, c.config)
		mentions(t, err, want)
	}
	model := must(forecast.Fit(t.Context(), good, small(2)))
	_, err := model.Forecast(t.Context(), csv("day,y\n2024-01-01,\n"), nil)
	mentions(t, err, `no value of "y"`)
	_, err = model.Forecast(t.Context(), good.Take(nil), nil)
	mentions(t, err, "no rows")
	_, err = model.Evaluate(t.Context(), good, 0)
	mentions(t, err, "after 2024-01-30")
}
