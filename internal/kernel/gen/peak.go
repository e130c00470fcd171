package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitPeak writes a loop of nothing but multiply-adds on registers.
func emitPeak(c *build.Context, set instructionSet) {
	c.Function("peak" + set.Name)
	c.Attributes(attr.NOSPLIT)
	c.SignatureExpr("func" + peakSignature)
	turns := c.Load(c.Param("turns"), c.GP64())
	factor := zeroed(c, set)
	sums := make([]reg.VecVirtual, set.peakSums())
	for i := range sums {
		sums[i] = zeroed(c, set)
	}
	c.Label("turn")
	for _, sum := range sums {
		c.VFMADD231PS(factor, factor, sum)
	}
	c.DECQ(turns)
	c.JNZ(operand.LabelRef("turn"))
	c.VZEROUPPER()
	c.RET()
}
