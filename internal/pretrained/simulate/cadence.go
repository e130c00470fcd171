package simulate

// A cadence is a length of step, with what is usual for series that have it.
type cadence struct {
	weight  float64
	perYear float64
	dated   bool
	seasons []int

	shortest, longest float64 // most histories
	horizon           int

	styles [styleCount]float64 // the weight of each style
	counts float64             // the probability that the series counts few enough events for that to show
}

// The styles differ in what drives the change from one step to the next.
const (
	steady  = iota // noise around a fixed level or line
	noisy          // noise around a level that wanders slowly
	mixed          // noise and a wandering level, alike in size
	walking        // a random walk
	smooth         // a wandering slope
	styleCount
)

var (
	yearlyStyles  = [styleCount]float64{steady: 7, noisy: 7, mixed: 18, walking: 53, smooth: 15}
	monthlyStyles = [styleCount]float64{steady: 14, noisy: 40, mixed: 26, walking: 15, smooth: 5}
	dailyStyles   = [styleCount]float64{steady: 20, noisy: 48, mixed: 17, walking: 13, smooth: 2}
	marketStyles  = [styleCount]float64{steady: 10, noisy: 25, mixed: 10, walking: 53, smooth: 2}
	hourlyStyles  = [styleCount]float64{steady: 25, noisy: 35, mixed: 20, walking: 15, smooth: 5}
	anyStyles     = [styleCount]float64{steady: 20, noisy: 25, mixed: 20, walking: 25, smooth: 10}
)

const daysInYear = 365.25

var cadences = []cadence{
	{20, 1, true, nil, 10, 110, 12, yearlyStyles, 0.05},
	{9, 4, true, []int{4}, 10, 160, 16, monthlyStyles, 0.05},
	{27, 12, true, []int{12}, 16, 300, 30, monthlyStyles, 0.14},
	{9, daysInYear / 7, true, []int{52}, 25, 320, 40, dailyStyles, 0.25},
	{14, daysInYear, true, []int{7, 365}, 21, 365, 60, dailyStyles, 0.35},
	{2.5, daysInYear, true, []int{7, 365}, 366, 1900, 90, dailyStyles, 0.35},
	{3, daysInYear * 5 / 7, true, []int{5}, 20, 300, 40, marketStyles, 0.12},
	{0.7, daysInYear * 6 / 7, true, []int{6}, 20, 300, 40, dailyStyles, 0.3},
	{2.5, daysInYear * 24, true, []int{24, 168}, 48, 1100, 170, hourlyStyles, 0.25},
	{0.6, daysInYear * 10, true, []int{10, 70}, 30, 500, 80, hourlyStyles, 0.5},
	{0.5, daysInYear * 48, true, []int{48, 336}, 100, 2100, 200, hourlyStyles, 0.15},
	{0.2, daysInYear * 96, true, []int{96, 672}, 200, 2800, 200, hourlyStyles, 0.15},
	{9, 0, false, nil, 12, 300, 40, anyStyles, 0.12},
}

var cadenceWeights = func() (weights []float64) {
	for _, c := range cadences {
		weights = append(weights, c.weight)
	}
	return weights
}()

// drawCadence picks the clock, and the lengths of the history and the future.
func (s *Simulator) drawCadence() {
	s.cadence = cadences[s.pick(cadenceWeights...)]
	c := &s.cadence
	if !c.dated {
		s.drawOddCadence()
	}
	s.past = int(s.logUniform(c.shortest, c.longest))
	if s.chance(0.12) {
		s.past = int(s.logUniform(1.7, c.shortest))
	}
	horizon := c.horizon
	if s.chance(0.04) {
		horizon = int(float64(horizon) * s.logUniform(1, 15))
	}
	s.resize(s.past + horizon)
}

// drawOddCadence gives the series a step and seasons of any length, as a sensor's or a laboratory's may be.
func (s *Simulator) drawOddCadence() {
	c := &s.cadence
	c.perYear = s.logUniform(1, 500)
	if s.chance(0.3) {
		c.dated = true
		c.perYear = s.logUniform(0.2, 1e6)
	}
	if s.chance(0.5) {
		return
	}
	period := int(s.logUniform(2, 20) * s.logUniform(1, 15))
	c.seasons = []int{period}
	if period < 40 && s.chance(0.3) {
		c.seasons = append(c.seasons, int(float64(period)*s.logUniform(2, 12)))
	}
	longest := float64(c.seasons[len(c.seasons)-1])
	c.shortest = max(c.shortest, 1.5*float64(period))
	c.longest = max(c.longest, 6*longest)
	c.horizon = max(c.horizon, period)
}
