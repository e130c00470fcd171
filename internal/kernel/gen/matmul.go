package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A precision is what the micro-kernel needs to know about a type of float.
type precision struct {
	Bits                        int
	shift                       operand.U8 // turns a count of floats into bytes
	broadcast, multiplyAdd, add func(*build.Context, ...operand.Op)
}

var precisions = []precision{
	{32, 2, (*build.Context).VBROADCASTSS, (*build.Context).VFMADD231PS, (*build.Context).VADDPS},
	{64, 3, (*build.Context).VBROADCASTSD, (*build.Context).VFMADD231PD, (*build.Context).VADDPD},
}

// Floats returns the number of floats in a register.
func (p precision) Floats(set instructionSet) int { return set.bytes >> p.shift }

// Signature is that of kernel.panel, where its contract is written down.
func (p precision) Signature() string {
	return fmt.Sprintf("(c, a, b *float%d, cRow, aRow, aCol, bRow, blocks, depth int, add bool)", p.Bits)
}

func panelName(set instructionSet, p precision, rows, vectors int) string {
	return fmt.Sprintf("panel%dx%dF%d%s", rows, vectors*p.Floats(set), p.Bits, set.Name)
}

func emitPanels(c *build.Context, set instructionSet) {
	for _, p := range precisions {
		for rows := 1; rows <= set.PanelRows; rows++ {
			for vectors := 1; vectors <= set.PanelVectors; vectors++ {
				emitPanel(c, set, p, rows, vectors)
			}
		}
	}
}

// emitPanel writes the micro-kernel for blocks of rows × vectors registers.
// Each turn of its inner loop loads one row of B, and multiplies it by one
// broadcast element from each row of A.
func emitPanel(c *build.Context, set instructionSet, p precision, rows, vectors int) {
	c.Function(panelName(set, p, rows, vectors))
	c.Attributes(attr.NOSPLIT)
	c.SignatureExpr("func" + p.Signature())
	load := func(name string) reg.Register { return c.Load(c.Param(name), c.GP64()) }
	stride := func(name string) reg.Register {
		r := load(name)
		c.SHLQ(p.shift, r)
		return r
	}
	aBlock, cBlock, blocks := load("a"), load("c"), load("blocks")
	aRow, aCol, bRow, cRow := stride("aRow"), stride("aCol"), stride("bRow"), stride("cRow")

	c.Label("block")
	sums := make([]reg.VecVirtual, rows*vectors)
	for i := range sums {
		sums[i] = zeroed(c, set)
	}
	ahead := c.GP64()
	c.MOVQ(cBlock, ahead)
	for range rows {
		for offset := 0; offset < vectors*set.bytes; offset += 64 {
			c.PREFETCHT0(operand.Mem{Base: ahead, Disp: offset})
		}
		c.ADDQ(cRow, ahead)
	}

	// One pointer reaches three rows of A, at 0, 1 and 2 times the stride.
	a := make([]reg.Register, (rows+2)/3)
	for i := range a {
		a[i] = c.GP64()
		c.MOVQ(aBlock, a[i])
		for range min(3, rows-3*i) {
			c.ADDQ(aRow, aBlock)
		}
	}
	b, depth := load("b"), load("depth")

	c.Label("step")
	row := make([]reg.VecVirtual, vectors)
	for v := range row {
		row[v] = set.vector(c)
		c.VMOVUPS(operand.Mem{Base: b, Disp: v * set.bytes}, row[v])
	}
	// Where A's rows are adjacent, each turn reads another cache line of it, and
	// the blocks to come read the next ones.
	c.PREFETCHT1(operand.Mem{Base: a[0], Disp: 96})
	for r := range rows {
		element, at := set.vector(c), operand.Mem{Base: a[r/3]}
		if r%3 > 0 {
			at = at.Idx(aRow, uint8(r%3))
		}
		p.broadcast(c, at, element)
		for v := range row {
			p.multiplyAdd(c, row[v], element, sums[r*vectors+v])
		}
	}
	for _, pointer := range a {
		c.ADDQ(aCol, pointer)
	}
	c.ADDQ(bRow, b)
	c.DECQ(depth)
	c.JNZ(operand.LabelRef("step"))

	store := func(add bool) {
		for i, sum := range sums {
			at := operand.Mem{Base: cBlock, Disp: i % vectors * set.bytes}
			if add {
				p.add(c, at, sum, sum)
			}
			c.VMOVUPS(sum, at)
			if (i+1)%vectors == 0 {
				c.ADDQ(cRow, cBlock)
			}
		}
		c.DECQ(blocks)
		c.JNZ(operand.LabelRef("block"))
		c.VZEROUPPER()
		c.RET()
	}
	add := c.Load(c.Param("add"), c.GP8())
	c.TESTB(add, add)
	c.JNZ(operand.LabelRef("add"))
	store(false)
	c.Label("add")
	store(true)
}
