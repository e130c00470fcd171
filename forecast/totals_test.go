package forecast

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/mixden/mixden/table"
)

// stores forecasts so many series of 60 steps. Each is 100, plus a shock of sd 10 that all share, plus one of sd 3.
func stores(t *testing.T, count, horizon int) *Forecast {
	rng := rand.New(rand.NewPCG(1, 2))
	var names, regions []string
	var values []float64
	for range 60 {
		shock := 10 * rng.NormFloat64()
		for store := range count {
			names = append(names, strconv.Itoa(store))
			regions = append(regions, []string{"east", "west"}[store%2])
			values = append(values, 100+shock+3*rng.NormFloat64())
		}
	}
	data, err := table.New(
		table.Categories("store", names), table.Categories("region", regions), table.Numbers("y", values))
	if err != nil {
		t.Fatal(err)
	}
	model, err := Pretrained(t.Context(), data, Config{Series: "store", Horizon: horizon})
	if err != nil {
		t.Fatal(err)
	}
	next, err := model.WithThreads(1).Forecast(t.Context(), data, nil)
	if err != nil {
		t.Fatal(err)
	}
	return next
}

func TestTotalsOfGroupsAddUpAndHaveTheSharedSpread(t *testing.T) {
	const paths = 500
	next := stores(t, 10, 2)
	sums := func(by ...string) (all []*Paths) {
		groups, err := next.Groups(by...)
		if err != nil {
			t.Fatal(err)
		}
		for _, group := range groups {
			sum, err := next.Sum(t.Context(), group.Series, paths, 7)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, sum)
		}
		return all
	}
	total := sums()[0]
	regions := sums("region")
	for path := range paths {
		got := regions[0].Path(path, 0)[1] + regions[1].Path(path, 0)[1]
		if want := total.Path(path, 0)[1]; math.Abs(got-want) > 1e-9 {
			t.Fatalf("in path %d the regions add up to %v, and the total is %v", path, got, want)
		}
	}
	// Independent stores would give 33.
	if sd := total.Total(0, 0, 1).StdDev(); sd < 75 || sd > 130 {
		t.Errorf("the total's sd is %v, want about 100", sd)
	}
}

func TestASeriesThatHasEndedIsAddedOnlyAsZeros(t *testing.T) {
	data, err := table.Read(strings.NewReader(lines("s,t,y|a,1,5.5|a,2,6|a,3,5|a,4,6|b,1,2|b,2,3")))
	if err != nil {
		t.Fatal(err)
	}
	sum := func(gaps string) error {
		model, err := Pretrained(t.Context(), data, Config{Series: "s", Horizon: 1, Gaps: gaps})
		if err != nil {
			t.Fatal(err)
		}
		next, err := model.Forecast(t.Context(), data, nil)
		if err != nil {
			t.Fatal(err)
		}
		_, err = next.Sum(t.Context(), []int{0, 1}, 10, 0)
		return err
	}
	if err := sum(""); err == nil || !strings.Contains(err.Error(), `series "b" ends at 2`) {
		t.Errorf("got %v, want an error that names the series that has ended", err)
	}
	if err := sum(GapsZero); err != nil {
		t.Error(err)
	}
}
