package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// emitPanel writes the micro-kernel for blocks of rows × vectors registers.
// Each turn of its inner loop loads one row of B, and multiplies it by one
// broadcast element from each row of A.
func emitPanel(c *build.Context, p panel) {
	set := p.set
	rows := p.rows
	vectors := p.vectors
	c.Function(p.Name())
	c.Attributes(attr.NOSPLIT)
	c.SignatureExpr("func" + p.Signature())
	load := func(name string) reg.Register { return c.Load(c.Param(name), c.GP64()) }
	stride := func(name string) reg.Register {
		r := load(name)
		c.SHLQ(operand.U8(p.shift()), r)
		return r
	}
	aBlock, cBlock, blocks := load("a"), load("c"), load("blocks")
	aRow, aCol, bRow, cRow := stride("aRow"), stride("aCol"), stride("bRow"), stride("cRow")

	c.Label("block")
	sums := make([]reg.VecVirtual, rows*vectors)
	for i := range sums {
		sums[i] = zeroed(c, set)
	}
	p.prefetch(c, cBlock, cRow)

	// One pointer reaches three rows of A, at 0, 1 and 2 times the stride.
	a := make([]reg.Register, (rows+2)/3)
	for i := range a {
		a[i] = c.GP64()
		c.MOVQ(aBlock, a[i])
		for range min(3, rows-3*i) {
			c.ADDQ(aRow, aBlock)
		}
	}
	b := load("b")
	depth := load("depth")

	multiplyAdd := choose(p.precision, c.VFMADD231PS, c.VFMADD231PD)
	if p.paired {
		multiplyAdd = c.VPDPWSSD // see encodePairedProducts
	}
	c.Label("step")
	row := make([]operand.Op, vectors)
	for v := range row {
		row[v] = operand.Mem{Base: b, Disp: v * set.bytes}
		if rows > 1 || p.paired {
			shared := set.vector(c)
			c.VMOVUPS(row[v], shared)
			row[v] = shared
		}
	}
	// Where A's rows are adjacent, each turn reads another cache line of it, and
	// the blocks to come read the next ones.
	c.PREFETCHT1(operand.Mem{Base: a[0], Disp: 96})
	for r := range rows {
		element := set.vector(c)
		at := operand.Mem{Base: a[r/3]}
		if r%3 > 0 {
			at = at.Idx(aRow, uint8(r%3))
		}
		choose(p.precision, c.VBROADCASTSS, c.VBROADCASTSD)(at, element)
		for v := range row {
			multiplyAdd(row[v], element, sums[r*vectors+v])
		}
	}
	for _, pointer := range a {
		c.ADDQ(aCol, pointer)
	}
	c.ADDQ(bRow, b)
	c.DECQ(depth)
	c.JNZ(operand.LabelRef("step"))

	store := func(add bool) {
		p.store(c, sums, cBlock, cRow, add)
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

// prefetch asks for the block of C, which is then in the cache by the time that its sums are ready.
func (p panel) prefetch(c *build.Context, cBlock, cRow reg.Register) {
	ahead := c.GP64()
	c.MOVQ(cBlock, ahead)
	for range p.rows {
		for offset := 0; offset < p.vectors*p.set.bytes; offset += 64 {
			c.PREFETCHT0(operand.Mem{Base: ahead, Disp: offset})
		}
		c.ADDQ(cRow, ahead)
	}
}

// store writes or adds the sums to the block of C, and moves on to the next block.
func (p panel) store(c *build.Context, sums []reg.VecVirtual, cBlock, cRow reg.Register, add bool) {
	for i, sum := range sums {
		at := operand.Mem{Base: cBlock, Disp: i % p.vectors * p.set.bytes}
		if add {
			choose(p.precision, c.VADDPS, c.VADDPD)(at, sum, sum)
		}
		c.VMOVUPS(sum, at)
		if (i+1)%p.vectors == 0 {
			c.ADDQ(cRow, cBlock)
		}
	}
}
