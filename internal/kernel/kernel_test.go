package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

const sentinel = 12345

// guarded returns n floats drawn by draw, with a Vec of sentinels on each side.
func guarded[T float](n int, draw func() T) (whole, inner []T) {
	whole = slices.Repeat([]T{sentinel}, n+2*Lanes)
	inner = whole[Lanes:][:n:n]
	for i := range inner {
		inner[i] = draw()
	}
	return whole, inner
}

func near[T float](t *testing.T, what string, got, want []T, tolerance float64) {
	t.Helper()
	for i := range want {
		g, w := float64(got[i]), float64(want[i])
		if g != w && (w == sentinel || !(math.Abs(g-w) <= tolerance*(1+math.Abs(w)))) {
			t.Fatalf("%s[%d] = %g, want %g", what, i-Lanes, g, w)
		}
	}
}

type twin struct {
	name        string
	fast, plain any
	params      []string
}

// positive names the parameters that must be above 0.
var positive = []string{"scale", "square", "stride", "variance", "row", "doubt", "disagreement"}

// draw returns a value in the domain of the named parameter.
func (k twin) draw(rng *rand.Rand, name string) float32 {
	u := rng.Float32()
	switch {
	case name == "low" || name == "high":
		end := []float32{0, 1e-4, 0.3 + 3*u, float32(math.Inf(1))}[rng.IntN(4)]
		return map[string]float32{"low": -end, "high": end}[name]
	case strings.HasSuffix(k.name, "Points"):
		return u
	case name == "code" || name == "level" || name == "known":
		return float32(rng.IntN(2))
	case k.name == "Log" || slices.Contains(positive, name):
		return 0.3 + 2*u
	case name == "top":
		return 4
	}
	return 8*u - 4
}

// run calls kernel on seeded arguments and returns each buffer, sentinels included.
func (k twin) run(kernel any, features int) (map[string][]float32, map[string][]float64) {
	rng := rand.New(rand.NewPCG(1, uint64(features)))
	function := reflect.ValueOf(kernel)
	buffers, buffers64 := map[string][]float32{}, map[string][]float64{}
	var args []reflect.Value
	for i, name := range k.params {
		buffer := func(n int) (inner []float32) {
			buffers[name], inner = guarded(n, func() float32 { return k.draw(rng, name) })
			return inner
		}
		buffer64 := func(n int) (inner []float64) {
			buffers64[name], inner = guarded(n, func() float64 { return float64(k.draw(rng, name)) })
			return inner
		}
		var arg any
		switch reflect.Zero(function.Type().In(i)).Interface().(type) {
		case []Vec:
			arg = Vecs(buffer(features * Lanes))
		case *Vec:
			arg = (*Vec)(buffer(Lanes))
		case []float32:
			arg = buffer(features)
		case float32:
			arg = 0.1 + 0.8*rng.Float32()
		case []Vec64:
			arg = Vecs64(buffer64(features * Lanes64))
		case *Vec64:
			arg = (*Vec64)(buffer64(Lanes64))
		case []float64:
			arg = buffer64(features)
		case float64:
			arg = 0.2*rng.Float64() + map[string]float64{"low": -2, "high": 1, "side": -1}[name]
		case *Noise:
			noise := new(Noise)
			for lane := range noise {
				noise[lane] = rng.Uint32()
			}
			arg = noise
		}
		args = append(args, reflect.ValueOf(arg))
	}
	function.Call(args)
	return buffers, buffers64
}

func TestKernelsMatchTheirTwins(t *testing.T) {
	t.Log(InstructionSet())
	for _, k := range twins {
		t.Run(k.name, func(t *testing.T) {
			for _, features := range []int{0, 1, 3, 37} {
				got, got64 := k.run(k.fast, features)
				want, want64 := k.run(k.plain, features)
				for name := range want {
					near(t, name, got[name], want[name], 1e-4)
				}
				for name := range want64 {
					near(t, name, got64[name], want64[name], 1e-13)
				}
			}
		})
	}
}

func TestProductsOnOddShapes(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 0))
	draw := func() float32 { return rng.Float32() - 0.5 }
	for range 300 {
		m, k, cols := 1+rng.IntN(20), 1+rng.IntN(40), 1+rng.IntN(150)
		n := RoundUp(cols, Width)
		add := rng.IntN(2) == 0
		if !add {
			cols = n
		}
		_, aData := guarded(m*k, draw)
		a := []Matrix{{aData, k, 1}, {aData, 1, m}}[rng.IntN(2)]
		_, b := guarded(k*n, draw)
		for l := range k {
			clear(b[l*n+cols : (l+1)*n])
		}
		got, c := guarded((m-1)*cols+n, draw)
		want := slices.Clone(got)
		for i := range m {
			for j := range cols {
				sum := &want[Lanes+i*cols+j]
				if !add {
					*sum = 0
				}
				for l := range k {
					*sum += a.Data[i*a.Row+l*a.Col] * b[l*n+j]
				}
			}
		}
		product(Matrix{c, cols, 1}, a, Matrix{b, n, 1}, m, k, n, add)
		near(t, fmt.Sprintf("%d×%d×%d, add %v: c", m, k, cols, add), got, want, 1e-5)
	}
}

// One row takes other micro-kernels than a tile does.
func TestOneRowHasTheBitsOfATile(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	draw := func() float32 { return rng.Float32() - 0.5 }
	for n := Width; n <= 20*Width; n += Width {
		k := 1 + rng.IntN(100)
		_, weights := guarded(k*n, draw)
		_, in := guarded(k*Lanes, draw)
		w := Matrix{weights, n, 1}
		tile := NewVecs(n)
		row := make([]float32, n)
		MatMul(Tile(tile), w.T(), Tile(Vecs(in)), n, k, Lanes)
		MatMul(Matrix{row, n, 1}, Tile(Vecs(in)).T(), w, 1, k, n)
		for j := range row {
			if row[j] != tile[j][0] {
				t.Fatalf("%d×%d: output %d is %g, and %g in a tile", k, n, j, row[j], tile[j][0])
			}
		}
	}
}

func TestTranspose(t *testing.T) {
	const rows, cols, srcRow, dstRow = 24, 40, 43, 29
	rng := rand.New(rand.NewPCG(3, 0))
	_, src := guarded(rows*srcRow, rng.Float32)
	got, dst := guarded(cols*dstRow, func() float32 { return sentinel })
	want := slices.Clone(got)
	for i := range rows {
		for j := range cols {
			want[Lanes+j*dstRow+i] = src[i*srcRow+j]
		}
	}
	Transpose(Matrix{dst, dstRow, 1}, Matrix{src, srcRow, 1}, rows, cols)
	near(t, "dst", got, want, 0)
}

// BenchmarkDense times the three products of a dense layer on one tile.
func BenchmarkDense(b *testing.B) {
	for _, size := range []int{37, 96, 128, 500} {
		padded := RoundUp(size, Width) | Width
		weights := Matrix{Floats(NewVecs(size*size/Lanes + 2)), size, 1}
		in := Tile(NewVecs(size))
		out := Tile(NewVecs(size))
		rows := Matrix{Floats(NewVecs(padded)), padded, 1}
		for name, run := range map[string]func(){
			"forward":  func() { MatMul(out, weights.T(), in, size, size, Lanes) },
			"backward": func() { MatMul(in, weights, out, size, size, Lanes) },
			"gradient": func() { MatMulAdd(weights, in, rows, size, Lanes, RoundUp(size, Width)) },
		} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(2*float64(size*size*Lanes*b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}

// BenchmarkRow times the product of a dense layer on one row.
func BenchmarkRow(b *testing.B) {
	for _, size := range []int{48, 96, 128, 512} {
		weights := Matrix{aligned[float32](size * size), size, 1}
		in := aligned[float32](size)
		out := aligned[float32](size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				MatMul(Matrix{out, size, 1}, Matrix{in, size, 1}, weights, 1, size, size)
			}
		})
	}
}

func BenchmarkPeak(b *testing.B) {
	var peak float64
	for b.Loop() {
		peak = max(peak, Peak(1))
	}
	b.ReportMetric(peak/1e9, "GFLOP/s")
}
