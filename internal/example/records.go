package example

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/stat/distuv"
)

// Records lists the tables that look like everyday work. The manual states their true rules beside what a fit finds.
var Records = []Generator{
	{"claims", "what was paid on motor claims: nothing, a repair, or the value of the car", 4000, tableOf(newClaim)},
	{"policies", "the claims on motor policies, each in force for a part of a year", 12000, tableOf(newPolicy)},
	{"pumps", "how many days pumps ran before they failed, or have run so far", 1500, tableOf(newPump)},
	{"customers", "which subscribers left within three months", 3000, tableOf(newCustomer)},
	{"sales", "daily sales of each item in each store, and a week of planned offers", 4 * days, tableOf(newSale)},
}

type random struct{ *rand.Rand }

func (r random) chance(probability float64) bool { return r.Float64() < probability }

// logNormal has the given median.
func (r random) logNormal(median, sd float64) float64 { return median * math.Exp(sd*r.NormFloat64()) }

func (r random) poisson(mean float64) float64 {
	return distuv.Poisson{Lambda: mean, Src: r.Rand}.Rand()
}

// pick returns one of the levels, each as likely as the next.
func (r random) pick(levels ...level) level { return levels[r.IntN(len(levels))] }

// A level is a category, with what it multiplies.
type level struct {
	name   string
	factor float64
}

func (r random) driverAge() float64 { return math.Round(18 + 31*(r.Float64()+r.Float64())) }

func roundTo(step, x float64) float64 { return step * math.Round(x/step) }

type claim struct {
	Claim     string  `table:"claim"`
	Cause     string  `table:"cause"`
	Area      string  `table:"area"`
	DriverAge float64 `table:"driver_age"`
	CarValue  float64 `table:"car_value"`
	Paid      float64 `table:"paid"`
}

// newClaim pays for a repair, or writes the car off at about 90% of its value. The first 300 of a loss isn't paid.
func newClaim(r random, row int) claim {
	const deductible = 300
	collision := level{"collision", 2000}
	cause := r.pick(collision, collision, level{"glass", 450}, level{"hail", 1500}, level{"theft", 900})
	area := r.pick(level{"city", 1.2}, level{"town", 1}, level{"country", 0.9})
	age := r.driverAge()
	value := roundTo(100, 2000+r.logNormal(14000, 0.5))
	loss := r.logNormal(cause.factor*area.factor*math.Sqrt(value/16000), 0.45)
	writeOff := map[string]float64{"collision": 0.08 + 0.4*math.Exp((18-age)/12), "theft": 0.6}[cause.name]
	if r.chance(writeOff) {
		loss = r.logNormal(0.9*value, 0.08)
	}
	if r.chance(0.04) {
		age = math.NaN()
	}
	return claim{fmt.Sprint("C", 1001+row), cause.name, area.name, age, value, max(math.Round(loss-deductible), 0)}
}

type policy struct {
	Area      string  `table:"area"`
	DriverAge float64 `table:"driver_age"`
	Power     float64 `table:"power_kw"`
	Years     float64 `table:"years"`
	Claims    float64 `table:"claims"`
	Paid      float64 `table:"paid"`
}

// newPolicy has claims at a yearly rate that falls with age and rises with power. Each costs 1,500 on average.
func newPolicy(r random, _ int) policy {
	const meanCost, costSD = 1500, 0.7
	area := r.pick(level{"city", 1.5}, level{"town", 1}, level{"country", 0.7})
	p := policy{Area: area.name, DriverAge: r.driverAge(), Power: roundTo(5, r.logNormal(90, 0.3))}
	p.Years = float64(min(5+r.IntN(160), 100)) / 100
	rate := 0.15 * area.factor * (1 + 2.5*math.Exp((18-p.DriverAge)/10)) * math.Sqrt(p.Power/90)
	p.Claims = r.poisson(rate * p.Years)
	for range int(p.Claims) {
		p.Paid += math.Round(r.logNormal(meanCost*math.Exp(-costSD*costSD/2), costSD))
	}
	return p
}

type pump struct {
	Seal   string  `table:"seal"`
	Load   float64 `table:"load"`
	Days   float64 `table:"days"`
	Failed float64 `table:"failed"`
}

// newPump wears out after a Weibull time of shape 3. It was installed up to four years ago, and may still be running.
func newPump(r random, _ int) pump {
	seal := r.pick(level{"rubber", 700}, level{"ceramic", 1100})
	p := pump{Seal: seal.name, Load: float64(40 + r.IntN(61))}
	life := seal.factor * (70 / p.Load) * math.Cbrt(r.ExpFloat64())
	age := float64(30 + r.IntN(1431))
	p.Days = math.Ceil(min(life, age))
	if life <= age {
		p.Failed = 1
	}
	return p
}

type customer struct {
	Customer   string  `table:"customer"`
	Contract   string  `table:"contract"`
	Months     float64 `table:"months"`
	Fee        float64 `table:"fee"`
	Complaints float64 `table:"complaints"`
	Left       string  `table:"left"`
}

// newCustomer is likelier to leave when new, on a monthly contract, at a high fee and after complaints.
func newCustomer(r random, row int) customer {
	contract := r.pick(level{"monthly", 1}, level{"yearly", 0.2})
	c := customer{Customer: fmt.Sprint("S", 1001+row), Contract: contract.name, Left: "no"}
	c.Months = math.Ceil(24 * r.ExpFloat64())
	c.Fee = roundTo(5, r.logNormal(40, 0.4))
	c.Complaints = r.poisson(0.6)
	odds := 0.6 * contract.factor / math.Sqrt(c.Months) * (c.Fee / 40) * math.Pow(2.5, c.Complaints)
	if r.chance(odds / (1 + odds)) {
		c.Left = "yes"
	}
	return c
}

// Each series of sales has so many days. The last few lie ahead: their offers are planned, and their units are blank.
const days, plannedDays = 553, 7

type sale struct {
	Date  string  `table:"date"`
	Store string  `table:"store"`
	Item  string  `table:"item"`
	Offer float64 `table:"offer"`
	Units float64 `table:"units"`
}

// newSale follows the week, and sells 80% more on offer. The weather of a day moves every store's sales together.
func newSale(r random, row int) sale {
	day := row % days
	store := row / days / 2
	item := []level{{"coffee", 30}, {"tea", 8}}[row/days%2]
	date := time.Date(2024, 1, 1+day, 0, 0, 0, 0, time.UTC)
	s := sale{Date: date.Format(time.DateOnly), Store: fmt.Sprint("S", 1+store), Item: item.name}
	weekday := []float64{1.1, 0.8, 0.8, 0.9, 0.9, 1.1, 1.4}[date.Weekday()]
	weather := random{rand.New(rand.NewPCG(uint64(day), 1))}.logNormal(1, 0.12)
	mean := item.factor * (1 + float64(store%3)/2) * weekday * weather
	if (day+9*(row/days)+2)%29 < 3 {
		s.Offer = 1
		mean *= 1.8
	}
	s.Units = r.poisson(mean)
	if day >= days-plannedDays {
		s.Units = math.NaN()
	}
	return s
}
