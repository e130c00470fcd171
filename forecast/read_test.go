package forecast

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mixden/mixden/table"
)

// A reading is a file as a fit reads it, and then as a model that was saved from that fit reads it again.
type reading struct {
	*Model
	*panel
}

func readText(text string, config Config) (reading, error) {
	data, err := table.Read(strings.NewReader(text))
	if err != nil {
		return reading{}, err
	}
	r := newRoles(&config, data)
	k, err := r.keys()
	if err != nil {
		return reading{}, err
	}
	fitted, err := r.readSeries(&k)
	if err != nil {
		return reading{}, err
	}
	m := &Model{horizon: 3}
	stored, _ := json.Marshal(map[string]any{"keys": k, "clock": fitted.clock})
	if err := json.Unmarshal(stored, &m.saved); err != nil {
		return reading{}, err
	}
	if err := m.saved.Keys.check(); err != nil {
		return reading{}, err
	}
	if err := m.saved.Clock.Prepare(); err != nil {
		return reading{}, err
	}
	if data, err = m.ReadOptions().Read(strings.NewReader(text)); err != nil {
		return reading{}, err
	}
	p, err := m.read(data)
	return reading{m, p}, err
}

func mustRead(t *testing.T, text string, config Config) reading {
	t.Helper()
	r, err := readText(text, config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (r reading) values(series int) (values []float64) {
	for step := range r.length(r.records[series]) {
		values = append(values, r.value(r.records[series], 0, step))
	}
	return values
}

// String lists each series' name and values.
func (r reading) String() string {
	var parts []string
	for i, record := range r.records {
		parts = append(parts, fmt.Sprint(record.name, r.values(i)))
	}
	return strings.Join(parts, " ")
}

// next returns the time columns of the first series' next three steps.
func (r reading) next() string {
	record := r.records[0]
	var times []float64
	for step := range 3 {
		times = append(times, r.clock.Time(record.start+float64(r.length(record)+step)))
	}
	var rows []string
	columns := r.saved.Keys.timeColumns(times, r.clock)
	for row := range times {
		var cells []string
		for _, column := range columns {
			cells = append(cells, column.Text(row))
		}
		rows = append(rows, strings.Join(cells, ","))
	}
	return strings.Join(rows, " ")
}

func lines(text string) string { return strings.ReplaceAll(text, "|", "\n") + "\n" }

func TestEachFormOfFileGivesItsSeriesAndItsNextTimes(t *testing.T) {
	times := func(names ...string) Config { return Config{Time: names} }
	for _, c := range []struct {
		name, text   string
		config       Config
		series, next string
	}{
		{"two series columns", "s,i,t,y|A,x,1,1|A,y/z,1,2|B,x,1,3|A,x,2,4", Config{Series: "s,i"},
			`A/x[1 4] A/"y/z"[2] B/x[3]`, "3 4 5"},
		{"year and month", "year,month,y|2023,11,2|2023,10,1", times("year", "month"), "[1 2]", "2023,12 2024,1 2024,2"},
		{"found unasked", "Month,Year,y|Oct,2023,1|Nov,2023,2", Config{}, "[1 2]", "Dec,2023 Jan,2024 Feb,2024"},
		{"quarters", "a,b,y|2023,Q2,1|2023,Q3,2", times("a", "b"), "[1 2]", "2023,Q4 2024,Q1 2024,Q2"},
		{"a long year", "year,week,y|2020,51,1|2020,52,2", times("year", "week"), "[1 2]", "2020,53 2021,1 2021,2"},
		{"three parts", "year,month,day,y|2024,2,26,1|2024,2,27,2", Config{}, "[1 2]", "2024,2,28 2024,2,29 2024,3,1"},
		{"no times", "id,y|a,5|b,6|a,7", Config{Series: "id"}, "a[5 7] b[6]", "3 4 5"},
		{"times passed over", "day,y|2024-01-01,5|2024-03-09,6", times(NoTime), "[5 6]", "3 4 5"},
		{"years, newest first", "year,y|2022,3|2021,2|2020,1", Config{}, "[1 2 3]", "2023 2024 2025"},
		{"a column each", "day,a,b,note|2024-01-01,1,,x|2024-01-02,2,5,y", Config{Wide: true},
			"a[1 2] b[5]", "2024-01-03 2024-01-04 2024-01-05"},
		{"chosen columns, no times", "a,b,c|1,2,3|4,5,6", Config{Wide: true, Targets: []string{"c", "a"}},
			"c[3 6] a[1 4]", "3 4 5"},
		{"periods across", "sku,2023-11,2023-12,2024-01,total|a,1,2,3,6|b,,5,6,11", Config{},
			"a[1 2 3] b[5 6]", "2024-02 2024-03 2024-04"},
		{"years across", "land,2019,2020,2021,2022|a,1.5,2,3,|b,4.5,5,6,", Config{Time: []string{"year"}},
			"a[1.5 2 3] b[4.5 5 6]", "2022 2023 2024"},
		{"a row for each year", "Year,Q1,Q2,Q3,Q4,Annual|2022,,1,2,3,6|2023,4,5,,,", Config{},
			"[1 2 3 4 5]", "2023,Q3 2023,Q4 2024,Q1"},
		{"and months across", "site,yr,Jan,Feb,Mar,Apr,May,June,July,Aug,Sept,Oct,Nov,Dec|" +
			"a,2023,,,,,,,,,,,1,2|a,2024,3,,,,,,,,,,,|b,2023,,,,4,5,6,7,8,9,8,7,6", Config{},
			"a[1 2 3] b[4 5 6 7 8 9 8 7 6]", "2024,Feb 2024,Mar 2024,Apr"},
		{"transactions", "at,y|2024-01-01 09:10,1.1|2024-01-01 17:00,2.2|2024-01-03 09:00,4|2024-01-03 17:20,1",
			Config{Sum: "day"}, "[3.3 0 5]", "2024-01-04 2024-01-05 2024-01-06"},
		{"events", "at,shop|2024-01-01,a|2024-01-01,b|2024-01-03,a", Config{Sum: "day"},
			"[2 0 1]", "2024-01-04 2024-01-05 2024-01-06"},
		{"orders counted", "at,amount|2024-01-01,9|2024-01-02,8|2024-01-02,7", Config{Sum: "day", Targets: []string{"count"}},
			"[1 2]", "2024-01-03 2024-01-04 2024-01-05"},
		{"a date and an hour", "Date,Hour,y|2024-01-01,22,1|2024-01-01,23,2|2024-01-02,0,3", Config{},
			"[1 2 3]", "2024-01-02,1 2024-01-02,2 2024-01-02,3"},
		{"a date and a time", "Time,Date,y|10:00,2024-01-01,1|10:30,2024-01-01,2", Config{},
			"[1 2]", "2024-01-01,11:00:00 2024-01-01,11:30:00 2024-01-01,12:00:00"},
		{"times beside their hours", "at,hour,y|2024-01-01 00:00,0,1|2024-01-01 01:00,1,2", Config{},
			"[1 2]", "2024-01-01T02:00:00Z 2024-01-01T03:00:00Z 2024-01-01T04:00:00Z"},
		{"a month cut short", "at,y|2024-01-02,1|2024-01-30,2|2024-02-01,4|2024-02-28,1|2024-03-01,1|2024-03-09,1",
			Config{Sum: "month"}, "[3 5]", "2024-03 2024-04 2024-05"},
		{"offsets", "t,y|2024-03-31T00:00+01:00,1|2024-03-31T01:00+01:00,2|2024-03-31T03:00+02:00,3", Config{},
			"[1 2 3]", "2024-03-31T04:00:00+02:00 2024-03-31T05:00:00+02:00 2024-03-31T06:00:00+02:00"},
		{"local midnights", "t,y|2024-01-01T00:00+05:30,1|2024-02-01T00:00+05:30,2", Config{},
			"[1 2]", "2024-03 2024-04 2024-05"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := mustRead(t, lines(c.text), c.config)
			if r.String() != c.series || r.next() != c.next {
				t.Errorf("got %s and then %s, want %s and then %s", r, r.next(), c.series, c.next)
			}
			// The long form reads as the original did, and so does the original's own form cut before the end.
			for _, again := range []*table.Table{r.table, r.before(math.Inf(1))} {
				p, err := r.read(again)
				if err != nil {
					t.Fatal(err)
				}
				if got := (reading{r.Model, p}).String(); got != c.series {
					t.Errorf("read again, it is %s", got)
				}
			}
		})
	}
}

func TestFilesThatCannotBeReadNameTheCause(t *testing.T) {
	for _, c := range []struct {
		text   string
		config Config
		want   string
	}{
		{"year,month,y|2023,12,1|2023,13,2", Config{}, "there is no year 2023, month 13"},
		{"year,week,y|2021,52,1|2021,53,2", Config{}, "ISO 8601"},
		{"a,b,y|1,2,3|2,3,4", Config{Time: []string{"a", "b"}}, "make no time"},
		{"a,b,y|2024-01-01,2024-01-05,3|2024-01-02,2024-01-06,4", Config{}, "name the one to use with --time"},
		{"date,y|soon,1|later,2", Config{}, `"soon" is not a date`},
		{"t,y|1,1|1,2|2,3", Config{}, "--sum"},
		{"t,s,i,price,y|1,a,7,3,1|2,a,7,4,1|1,a,8,3,1|2,a,8,3,1|1,b,7,3,1|2,b,7,3,1", Config{}, "pass --series s,i"},
		{"t,s,i,y|1,a,7,1|2,a,7,1|1,a,8,1|2,a,8,1", Config{Series: "s"}, "pass --series s,i"},
		{"d,hour,y|2024-01-01,0,1|2024-01-01,1,1|2024-01-02,0,1", Config{Time: []string{"d"}}, "pass --time d,hour"},
		{"t,order,y|1,a,1|1,b,2|2,c,3|3,d,1", Config{}, "add the rows up with --sum"},
		{"t,y|1,1|2,2", Config{Sum: "day"}, "needs dates"},
		{"t,y|1,1|2,2|3,1|9000000,3", Config{}, "jumps from 3 to 9000000"},
		{"t,a|2024-01-01,x|2024-01-02,y", Config{Wide: true}, "has none"},
		{"t,s,y|1,a,1|2,a,2", Config{Series: "s,item"}, `no column "item"`},
	} {
		if _, err := readText(lines(c.text), c.config); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q in it", c.text, err, c.want)
		}
	}
}

// daily writes a row for each of so many days from a Monday, but for those whose value is NaN.
func daily(series string, days int, value func(day int) float64) string {
	var text strings.Builder
	for day := range days {
		if y := value(day); !math.IsNaN(y) {
			fmt.Fprintf(&text, "%s,%s,%v\n", series, time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), y)
		}
	}
	return text.String()
}

func unless(absent bool, y float64) float64 {
	if absent {
		return math.NaN()
	}
	return y
}

func TestAbsentDaysAreZerosOnlyInAnExportOfCounts(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	sparse := func(value func() float64) func(int) float64 {
		return func(int) float64 { return unless(rng.Float64() < 0.6, value()) }
	}
	few := func() float64 { return float64(1 + rng.IntN(3)) }
	for _, c := range []struct {
		name, given, want string
		value             func(day int) float64
	}{
		{"few sales", "", GapsZero, sparse(few)},
		{"packs", "", GapsZero, sparse(func() float64 { return 12 * few() })},
		{"told", GapsMissing, GapsMissing, sparse(few)},
		{"has zeros", "", GapsMissing, sparse(func() float64 { return few() - 1 })},
		{"large counts", "", GapsMissing, sparse(func() float64 { return 80 + few() })},
		{"measurements", "", GapsMissing, sparse(rng.Float64)},
		{"measurements, told", GapsZero, GapsZero, sparse(rng.Float64)},
		{"one outage", "", GapsMissing, func(day int) float64 { return unless(day > 50 && day < 170, few()) }},
	} {
		r := mustRead(t, "id,t,y\n"+daily("a", 200, c.value), Config{Series: "id", Gaps: c.given})
		info := r.saved.Keys.reading(r.clock)
		if info.Gaps != c.want || slices.ContainsFunc(r.values(0), math.IsNaN) != (c.want == GapsMissing) {
			t.Errorf("%s: gaps are %s in %v", c.name, info.Gaps, r.values(0))
		}
		if math.Abs(info.Absent-0.6) > 0.12 || info.Open != "" {
			t.Errorf("%s: %v are absent, and %q open", c.name, info.Absent, info.Open)
		}
	}
}

func TestSeriesOfAnExportEndTogether(t *testing.T) {
	text := "id,t,y\n" + daily("a", 3, func(int) float64 { return 1 }) + daily("b", 5, func(int) float64 { return 2 })
	if got := mustRead(t, text, Config{Series: "id", Gaps: GapsZero}).String(); got != "a[1 1 1 0 0] b[2 2 2 2 2]" {
		t.Error(got)
	}
}

func TestShutDaysAreLeftOutOrZero(t *testing.T) {
	shop := daily("shop", 34, func(day int) float64 { return unless(day%7 == 6, 10.5) })
	r := mustRead(t, "id,t,y\n"+shop, Config{Series: "id"})
	if r.clock.Open() != "Mon-Sat" || len(r.values(0)) != 30 || r.next() != "2024-02-05 2024-02-06 2024-02-07" {
		t.Errorf("open %s, with %s and then %s", r.clock.Open(), r, r.next())
	}
	sunday, _ := table.Read(strings.NewReader("id,t,y\n" + shop + "shop,2024-02-04,3\n"))
	if _, err := r.read(sunday); err == nil || !strings.Contains(err.Error(), "knows only Mon-Sat") {
		t.Errorf("a row on a Sunday gives %v", err)
	}

	r = mustRead(t, "id,t,y\n"+shop+daily("kiosk", 35, func(int) float64 { return 1 }), Config{Series: "id"})
	week := []float64{10.5, 10.5, 10.5, 10.5, 10.5, 10.5, 0}
	if r.clock.Open() != "" || !slices.Equal(r.values(0), slices.Repeat(week, 5)) {
		t.Errorf("beside a kiosk that never shuts: open %q, with %s", r.clock.Open(), r)
	}
}

func TestOneFutureServesEverySeriesThatMatchesIt(t *testing.T) {
	r := mustRead(t, lines("s,i,t,y|A,x,1,1|A,y,1,2|B,x,1,3|A,x,2,4"), Config{Series: "s,i"})
	future, _ := table.Read(strings.NewReader(lines("s,t,price|b,2,7|a,3,8")))
	p, err := r.readFuture(future, r.panel)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, record := range p.records {
		got = append(got, fmt.Sprint(record.name, record.rows))
	}
	if want := []string{"A/x[1]", "A/y[1]", "B/x[0]"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestColumnTakesTheFutureThenTheHistory(t *testing.T) {
	history, _ := table.Read(strings.NewReader(lines("id,t,stock,y|a,0,5,1|a,1,5,1|a,2,5,2|b,1,6,1|b,2,7,2|b,3,8,")))
	future, _ := table.Read(strings.NewReader(lines("id,t,stock|a,4,9")))
	model, err := Pretrained(t.Context(), history, Config{Series: "id", Horizon: 2})
	if err != nil {
		t.Fatal(err)
	}
	next, err := model.Forecast(t.Context(), history, future)
	if err != nil {
		t.Fatal(err)
	}
	column, err := next.Column("stock")
	if err != nil || fmt.Sprint(column.Floats()) != "[5 9 8 NaN]" {
		t.Errorf("got %v, %v", column, err)
	}
	if _, err := next.Column("price"); !errors.Is(err, table.ErrNoColumn) {
		t.Errorf("an unknown column gives %v", err)
	}
}
