package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitTranspose writes a routine that turns 8 rows of src into 8 columns of
// dst, one 8×8 block at a time. It serves both instruction sets: next to the
// products that it feeds, its width doesn't show.
func emitTranspose(c *build.Context) {
	c.Function("transposeAVX2")
	c.Attributes(attr.NOSPLIT)
	c.SignatureExpr("func" + transposeSignature)
	load := func(name string) reg.Register { return c.Load(c.Param(name), c.GP64()) }
	dst := load("dst")
	src := load("src")
	dstRow := load("dstRow")
	srcRow := load("srcRow")
	blocks := load("blocks")
	c.SHLQ(operand.U8(2), dstRow)
	c.SHLQ(operand.U8(2), srcRow)

	c.Label("block")
	// half[h][r] holds columns 4h to 4h+3 of rows r and r+4.
	var half [2][4]reg.VecVirtual
	row := c.GP64()
	c.MOVQ(src, row)
	for r := range 4 {
		for h := range half {
			half[h][r] = c.YMM()
			at := operand.Mem{Base: row, Disp: 16 * h}
			c.VMOVUPS(at, half[h][r].AsX())
			c.VINSERTF128(operand.U8(1), at.Idx(srcRow, 4), half[h][r], half[h][r])
		}
		c.ADDQ(srcRow, row)
	}
	for _, rows := range half {
		for _, interleave := range []func(...operand.Op){c.VUNPCKLPS, c.VUNPCKHPS} {
			upper, lower := c.YMM(), c.YMM()
			interleave(rows[1], rows[0], upper)
			interleave(rows[3], rows[2], lower)
			for _, pair := range []func(...operand.Op){c.VUNPCKLPD, c.VUNPCKHPD} {
				column := c.YMM()
				pair(lower, upper, column)
				c.VMOVUPS(column, operand.Mem{Base: dst})
				c.ADDQ(dstRow, dst)
			}
		}
	}
	c.ADDQ(operand.U8(32), src)
	c.DECQ(blocks)
	c.JNZ(operand.LabelRef("block"))
	c.VZEROUPPER()
	c.RET()
}
