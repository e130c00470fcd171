package main

import (
	"fmt"
	"slices"
)

// A precision is a type of float.
type precision struct {
	Bits  int
	lanes int // in a Vec or a Vec64
}

var (
	single     = precision{32, 64}
	double     = precision{64, 8}
	precisions = []precision{single, double}
)

func (p precision) bytes() int    { return p.Bits / 8 }
func (p precision) vecBytes() int { return p.lanes * p.bytes() }

// shift turns a count of floats into bytes.
func (p precision) shift() int { return 1 + p.Bits/32 }

// choose returns the one of two alternatives that goes with p.
func choose[T any](p precision, ifSingle, ifDouble T) T {
	if p == single {
		return ifSingle
	}
	return ifDouble
}

// An instructionSet is what the emitters need to know about one kind of CPU.
type instructionSet struct {
	Name, Title string
	Shuffles    string // the set whose transpose and conversion it uses
	bytes       int    // in a register
	registers   int    // vector registers

	// The matrix product keeps panelRows × panelVectors registers of sums.
	panelRows, panelVectors int
}

var (
	avx2   = instructionSet{"AVX2", "AVX2", "AVX2", 32, 16, 6, 2}
	avx512 = instructionSet{"AVX512", "AVX-512", "AVX2", 64, 32, 6, 4}
	neon   = instructionSet{"NEON", "NEON", "NEON", 16, 32, 6, 4}

	architectures = map[string][]instructionSet{"amd64": {avx2, avx512}, "arm64": {neon}}
)

const (
	// width is kernel.Width, which divides the column count of every product.
	width = 16
	// A product of one row needs this many sums in flight to hide the latency of a multiply-add.
	lineVectors = 8
)

// A panel is a micro-kernel: it multiplies blocks of rows × vectors registers.
type panel struct {
	precision
	set           instructionSet
	rows, vectors int
	paired        bool // each float32 of A and B holds two bfloat16s
}

// Name is the panel's symbol.
func (p panel) Name() string {
	kind := fmt.Sprint("F", p.Bits)
	if p.paired {
		kind = "BF16"
	}
	return fmt.Sprintf("panel%dx%d%s%s", p.rows, p.vectors*p.set.floats(p.precision), kind, p.set.Name)
}

// Signature is that of kernel.panel, where its contract is written down.
func (p panel) Signature() string {
	return fmt.Sprintf("(c, a, b *float%d, cRow, aRow, aCol, bRow, blocks, depth int, add bool)", p.Bits)
}

func (s instructionSet) floats(p precision) int { return s.bytes / p.bytes() }

// Unit returns the number of columns by which the widths of panels differ.
func (s instructionSet) Unit(p precision) int { return min(width, s.panelVectors*s.floats(p)) }

// Panels returns the micro-kernels of one precision, by rows and then by width.
func (s instructionSet) Panels(p precision) [][]panel {
	panels := make([][]panel, s.panelRows)
	unit := s.Unit(p) / s.floats(p)
	for i := range panels {
		widest := s.panelVectors
		if i == 0 {
			widest = lineVectors
		}
		for vectors := unit; vectors <= widest; vectors += unit {
			panels[i] = append(panels[i], panel{precision: p, set: s, rows: i + 1, vectors: vectors})
		}
	}
	return panels
}

// PairedPanels is Panels for bfloat16, which only AVX-512 multiplies. None is wider than a tile.
func (s instructionSet) PairedPanels() [][]panel {
	if s != avx512 {
		return nil
	}
	panels := s.Panels(single)
	for i := range panels {
		panels[i] = panels[i][:s.panelVectors]
		for j := range panels[i] {
			panels[i][j].paired = true
		}
	}
	return panels
}

// AllPanels returns every micro-kernel of the set.
func (s instructionSet) AllPanels() []panel {
	return slices.Concat(slices.Concat(s.Panels(single), s.Panels(double), s.PairedPanels())...)
}

// peakSums returns how many independent multiply-adds make one turn of the loop that measures the
// peak. As many as a panel has are enough to fill the pipes.
func (s instructionSet) peakSums() int { return s.panelRows * s.panelVectors }

// PeakFlops returns the float32 operations in one turn of that loop.
func (s instructionSet) PeakFlops() int { return 2 * s.peakSums() * s.floats(single) }

const (
	transposeSignature = "(dst, src *float32, dstRow, srcRow, blocks int)"
	widenSignature     = "(dst *float64, src *float32, dstRow, srcRow, rows, cols int)"
	peakSignature      = "(turns int)"
)
