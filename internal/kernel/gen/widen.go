package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitWiden writes kernel.plainWiden, 16 columns at a time, for both instruction sets.
func emitWiden(c *build.Context) {
	c.Function("widenAVX2")
	c.Attributes(attr.NOSPLIT)
	c.SignatureExpr("func" + widenSignature)
	load := func(name string) reg.Register { return c.Load(c.Param(name), c.GP64()) }
	dst := load("dst")
	src := load("src")
	dstRow := load("dstRow")
	srcRow := load("srcRow")
	rows := load("rows")
	cols := load("cols")

	c.Label("row")
	col := c.GP64()
	c.XORQ(col, col)
	c.Label("columns")
	for first := 0; first < 16; first += 4 {
		wide := c.YMM()
		c.VCVTPS2PD(operand.Mem{Base: src, Index: col, Scale: 4, Disp: 4 * first}, wide)
		c.VMOVUPS(wide, operand.Mem{Base: dst, Index: col, Scale: 8, Disp: 8 * first})
	}
	c.ADDQ(operand.U8(16), col)
	c.CMPQ(col, cols)
	c.JB(operand.LabelRef("columns"))
	c.LEAQ(operand.Mem{Base: src, Index: srcRow, Scale: 4}, src)
	c.LEAQ(operand.Mem{Base: dst, Index: dstRow, Scale: 8}, dst)
	c.DECQ(rows)
	c.JNZ(operand.LabelRef("row"))
	c.VZEROUPPER()
	c.RET()
}
