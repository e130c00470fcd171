package main

import "fmt"

// load puts the named arguments in R0, R1 and so on, and returns those registers.
func (f *armFile) load(names ...string) map[string]gpr {
	registers := map[string]gpr{}
	for i, name := range names {
		registers[name] = gpr(i)
		f.line("MOVD %s, %s", f.argument(name), registers[name])
	}
	return registers
}

// toBytes scales strides that count floats.
func (f *armFile) toBytes(p precision, strides ...gpr) {
	for _, r := range strides {
		f.line("LSL $%d, %s", p.shift(), r)
	}
}

// emitNEONPanel is emitPanel for arm64. The sums take the first vector
// registers, a row of B the next, and the elements of A take turns in the rest.
func emitNEONPanel(f *armFile, p panel) {
	f.function(p.Name(), parseSignature(p.Signature()))
	r := f.load("c", "a", "cRow", "aRow", "aCol", "bRow", "blocks")
	f.toBytes(p.precision, r["cRow"], r["aRow"], r["aCol"], r["bRow"])
	const b, depth, add = gpr(7), gpr(8), gpr(9)
	const firstRow = 10 // the general register that points to A's first row
	sums := p.rows * p.vectors
	elements := sums + p.vectors
	f.line("MOVBU %s, %s", f.argument("add"), add)

	f.label("block")
	for sum := range sums {
		f.zero(sum)
	}
	for row := range p.rows {
		f.line("MOVD %s, R%d", r["a"], firstRow+row)
		f.line("ADD %s, %s", r["aRow"], r["a"])
	}
	f.line("MOVD %s, %s", f.argument("b"), b)
	f.line("MOVD %s, %s", f.argument("depth"), depth)

	loadRow := func(pointer gpr) {
		for v := 0; v < p.vectors; v += 2 {
			f.line("FLDPQ %d(%s), (F%d, F%d)", v*neon.bytes, pointer, sums+v, sums+v+1)
		}
	}
	f.label("step")
	loadRow(b)
	f.line("ADD %s, %s", r["bRow"], b)
	for row := range p.rows {
		element := elements + row%(neon.registers-elements)
		f.line("VLD1R.P (R%d)(%s), [V%d.%s]", firstRow+row, r["aCol"], element, p.goArrangement())
		for v := range p.vectors {
			f.vector(fmla, p.precision, row*p.vectors+v, sums+v, element)
		}
	}
	f.repeat("step", depth)

	for row := range p.rows {
		first := row * p.vectors
		store := fmt.Sprint("store", row)
		f.line("CBZ %s, %s", add, store)
		loadRow(r["c"])
		for v := range p.vectors {
			f.vector(fadd, p.precision, first+v, first+v, sums+v)
		}
		f.label(store)
		for v := 0; v < p.vectors; v += 2 {
			f.line("FSTPQ (F%d, F%d), %d(%s)", first+v, first+v+1, v*neon.bytes, r["c"])
		}
		f.line("ADD %s, %s", r["cRow"], r["c"])
	}
	f.repeat("block", r["blocks"])
	f.line("RET")
}

// emitNEONTranspose is emitTranspose for arm64. It turns 8 rows by 4 columns at a time, as two 4×4 blocks.
func emitNEONTranspose(f *armFile) {
	f.function("transposeNEON", parseSignature(transposeSignature))
	r := f.load("dst", "src", "dstRow", "srcRow", "blocks")
	f.toBytes(single, r["dstRow"], r["srcRow"])
	f.line("LSL $1, %s", r["blocks"])
	const row = gpr(5)
	const pairs, columns = 8, 16 // the first vector register of each

	f.label("block")
	f.line("MOVD %s, %s", r["src"], row)
	for i := range 8 {
		f.line("VLD1.P (%s)(%s), [V%d.S4]", row, r["srcRow"], i)
	}
	trn := [2]armOp{trn1, trn2}
	for i := range 8 {
		f.vector(trn[i%2], single, pairs+i, i&^1, i|1)
	}
	for column := range 4 {
		for half := range 2 {
			first := pairs + 4*half + column%2
			f.vector(trn[column/2], double, columns+half, first, first+2)
		}
		f.line("VST1.P [V%d.S4, V%d.S4], (%s)(%s)", columns, columns+1, r["dst"], r["dstRow"])
	}
	f.line("ADD $%d, %s", neon.bytes, r["src"])
	f.repeat("block", r["blocks"])
	f.line("RET")
}

// emitNEONWiden is emitWiden for arm64.
func emitNEONWiden(f *armFile) {
	f.function("widenNEON", parseSignature(widenSignature))
	r := f.load("dst", "src", "dstRow", "srcRow", "rows", "cols")
	f.toBytes(double, r["dstRow"])
	f.toBytes(single, r["srcRow"])
	const to, from, left = gpr(6), gpr(7), gpr(8)

	f.label("row")
	f.line("MOVD %s, %s", r["dst"], to)
	f.line("MOVD %s, %s", r["src"], from)
	f.line("LSR $2, %s, %s", r["cols"], left)
	f.label("columns")
	f.line("VLD1.P 16(%s), [V0.S4]", from)
	f.widen(0, 1, 0)
	f.widen(1, 2, 0)
	f.line("VST1.P [V1.D2, V2.D2], 32(%s)", to)
	f.repeat("columns", left)
	f.line("ADD %s, %s", r["dstRow"], r["dst"])
	f.line("ADD %s, %s", r["srcRow"], r["src"])
	f.repeat("row", r["rows"])
	f.line("RET")
}

// emitNEONPeak is emitPeak for arm64.
func emitNEONPeak(f *armFile) {
	f.function("peakNEON", parseSignature(peakSignature))
	r := f.load("turns")
	factor := neon.peakSums()
	for sum := range factor + 1 {
		f.zero(sum)
	}
	f.label("turn")
	for sum := range factor {
		f.vector(fmla, single, sum, factor, factor)
	}
	f.repeat("turn", r["turns"])
	f.line("RET")
}
