package bayes

import (
	"github.com/mixden/mixden/internal/kernel"
	"github.com/mixden/mixden/internal/team"
)

const (
	// chunkTiles is the number of tiles that one product adds to a gram: enough
	// that the time goes on arithmetic, and not on fetching the sum.
	chunkTiles = 4
	chunkRows  = chunkTiles * kernel.Lanes
	// panel is the number of float64 columns that the widest micro-kernel holds.
	panel = 32
)

func pad(n int) int { return kernel.RoundUp(n, kernel.Width) }

func panels(cols int) int { return (cols + panel - 1) / panel }

// newMatrix returns zeros, with columns padded for the kernels. A row is an odd
// number of cache lines, so that a column spreads over all the cache's sets.
func newMatrix(rows, cols int) kernel.Matrix64 {
	stride := pad(cols) + 8
	return kernel.Matrix64{Data: kernel.NewFloats64(rows * stride), Row: stride, Col: 1}
}

// A workerPool is a team, with room for each worker to turn a panel of a chunk on its side.
type workerPool struct {
	*team.Team
	narrow []kernel.Matrix
	wide   []kernel.Matrix64

	// The job of adding a chunk, bound once so that it allocates nothing, and its arguments.
	addJob func(worker, task int)
	gram   *gram
	tiles  int
}

func newWorkerPool(threads int) *workerPool {
	c := &workerPool{Team: team.New(max(threads, 1))}
	for range c.Size() {
		c.narrow = append(c.narrow, kernel.Matrix{Data: kernel.Floats(kernel.NewVecs(panel)), Row: panel, Col: 1})
		c.wide = append(c.wide, kernel.Matrix64{Data: kernel.NewFloats64(chunkRows * panel), Row: panel, Col: 1})
	}
	c.addJob = c.addPanel
	return c
}

// A gram sums xxᵀ over rows, a chunk of them at a time. The products of float32
// are exact in float64, so the sum is positive semi-definite to float64's precision.
type gram struct {
	size int
	sum  kernel.Matrix64 // on and above the diagonal

	tiles [chunkTiles][]kernel.Vec
	wide  kernel.Matrix64 // the tiles, side by side
}

func newGram(size int) *gram {
	g := &gram{size: size, sum: newMatrix(size, size), wide: newMatrix(size, chunkRows)}
	for i := range g.tiles {
		g.tiles[i] = kernel.NewVecs(pad(size))
	}
	return g
}

// set has fill write one tile of the next chunk. Separate tiles may be set at once.
func (g *gram) set(tile int, fill func(x []kernel.Vec)) {
	fill(g.tiles[tile][:g.size])
	kernel.Widen(g.wide.From(0, tile*kernel.Lanes), kernel.Tile(g.tiles[tile]), g.size, kernel.Lanes)
}

// add adds a chunk of the given number of tiles to the sum.
func (g *gram) add(c *workerPool, tiles int) {
	c.gram = g
	c.tiles = tiles
	c.Run(panels(g.size), c.addJob)
}

// addPanel adds the chunk to one panel of the sum's columns, the tallest first.
func (c *workerPool) addPanel(worker, task int) {
	g, narrow, wide := c.gram, c.narrow[worker], c.wide[worker]
	j := (panels(g.size) - 1 - task) * panel
	cols := min(panel, pad(g.size)-j)
	for i, tile := range g.tiles[:c.tiles] {
		kernel.Transpose(narrow, kernel.Tile(tile[j:]), cols, kernel.Lanes)
		kernel.Widen(wide.From(i*kernel.Lanes, 0), narrow, kernel.Lanes, cols)
	}
	kernel.MatMulAdd64(g.sum.From(0, j), g.wide, wide, min(j+cols, g.size), c.tiles*kernel.Lanes, cols)
}
