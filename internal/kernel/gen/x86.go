package main

import (
	"cmp"
	"log"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	floatBytes = 4
	vecBytes   = 64 * floatBytes
)

// An instructionSet is what the emitters need to know about one x86 level.
type instructionSet struct {
	Name, file string
	bytes      int  // in a register
	registers  int  // vector registers
	masks      bool // comparisons go to mask registers
	vector     func(*build.Context) reg.VecVirtual

	// The matrix product keeps PanelRows × PanelVectors registers of sums.
	PanelRows, PanelVectors int
}

var instructionSets = []instructionSet{
	{"AVX2", "avx2", 32, 16, false, (*build.Context).YMM, 6, 2},
	{"AVX512", "avx512", 64, 32, true, (*build.Context).ZMM, 6, 4},
}

// binaryInstructions compute dst = x op y. Go's assembler writes them y, x, dst.
var binaryInstructions = map[op]func(*build.Context, ...operand.Op){
	opAdd: (*build.Context).VADDPS, opSub: (*build.Context).VSUBPS,
	opMul: (*build.Context).VMULPS, opDiv: (*build.Context).VDIVPS,
	opMin: (*build.Context).VMINPS, opMax: (*build.Context).VMAXPS,
	opAnd: (*build.Context).VANDPS, opOr: (*build.Context).VORPS, opXor: (*build.Context).VXORPS,
	opIntAdd: (*build.Context).VPADDD, opIntSub: (*build.Context).VPSUBD, opIntMul: (*build.Context).VPMULLD,
}

// An emitter writes one kernel for one instruction set.
type emitter struct {
	*build.Context
	set       instructionSet
	constant  func(bits uint32) operand.Mem
	pointers  map[*param]reg.Register
	sums      map[*param]reg.VecVirtual
	lane      reg.Register // byte offset within a Vec
	registers map[*value]reg.Register
	uses      map[*value]int // still to come
}

func emitKernels(c *build.Context, set instructionSet, kernels []*kernel) {
	table := c.StaticGlobal("constants")
	c.DataAttributes(attr.RODATA | attr.NOPTR)
	var constants []uint32
	constant := func(bits uint32) operand.Mem {
		if !slices.Contains(constants, bits) {
			constants = append(constants, bits)
			c.AppendDatum(operand.U32(bits))
		}
		return table.Offset(floatBytes * slices.Index(constants, bits))
	}
	for _, k := range kernels {
		e := emitter{Context: c, set: set, constant: constant, pointers: map[*param]reg.Register{},
			sums: map[*param]reg.VecVirtual{}, registers: map[*value]reg.Register{}, uses: map[*value]int{}}
		e.kernel(k)
	}
}

func (e *emitter) kernel(k *kernel) {
	e.Function(symbol(k.Name, e.set.Name))
	e.Attributes(attr.NOSPLIT)
	e.Signature(gotypes.NewSignature(nil, k.signature))
	features := e.Load(e.Param(k.Params[0].Name).Len(), e.GP64())
	for _, p := range k.Params {
		if p.Sliced() {
			e.pointers[p] = e.Load(e.Param(p.Name).Base(), e.GP64())
		} else if p.Shape == perRow {
			e.pointers[p] = e.Load(e.Param(p.Name), e.GP64())
		}
	}
	e.hoist(k.body)

	e.Label("feature")
	for _, v := range k.body {
		if v.op == opSum {
			e.sums[v.param] = zeroed(e.Context, e.set)
		}
	}
	e.lane = e.GP64()
	e.XORQ(e.lane, e.lane)
	e.Label("lanes")
	for _, v := range k.body {
		e.registers[v] = e.instruction(v)
	}
	e.ADDQ(operand.U8(e.set.bytes), e.lane)
	e.CMPQ(e.lane, operand.U32(vecBytes))
	e.JB(operand.LabelRef("lanes"))

	for _, p := range k.Params {
		if sum, ok := e.sums[p]; ok {
			e.addAcross(sum, e.address(p))
		}
		if p.Sliced() {
			e.ADDQ(map[shape]operand.U32{perFeature: floatBytes, perElement: vecBytes}[p.Shape], e.pointers[p])
		}
	}
	e.DECQ(features)
	e.JNZ(operand.LabelRef("feature"))
	e.VZEROUPPER()
	e.RET()
}

// hoist counts the uses of each value, and loads the busiest invariants into
// whatever registers the loop leaves free.
func (e *emitter) hoist(body []*value) {
	var invariants []*value
	lastUse := map[*value]*value{}
	for _, v := range body {
		for _, arg := range v.args {
			if arg.invariant() && e.uses[arg] == 0 {
				invariants = append(invariants, arg)
			}
			e.uses[arg]++
			lastUse[arg] = v
		}
	}
	live, busiest := map[*value]bool{}, 0
	for _, v := range body {
		live[v] = e.uses[v] > 0
		if !live[v] {
			delete(live, v)
		}
		busiest = max(busiest, len(live))
		for _, arg := range v.args {
			if lastUse[arg] == v {
				delete(live, arg)
			}
		}
	}
	const spare = 4 // for sums, and for invariants loaded where they are used
	slices.SortStableFunc(invariants, func(a, b *value) int { return cmp.Compare(e.uses[b], e.uses[a]) })
	for _, v := range invariants[:min(len(invariants), max(e.set.registers-busiest-spare, 0))] {
		e.registers[v] = e.register(v)
		e.uses[v]++ // by the next turn of the loop
	}
}

func (e *emitter) address(p *param) operand.Mem {
	switch p.Shape {
	case scalar:
		argument, err := e.Param(p.Name).Resolve()
		if err != nil {
			log.Fatal(err)
		}
		return argument.Addr
	case perFeature:
		return operand.Mem{Base: e.pointers[p]}
	}
	return operand.Mem{Base: e.pointers[p], Index: e.lane, Scale: 1}
}

// register returns a register that holds v, loading it if v is an invariant
// that has none of its own.
func (e *emitter) register(v *value) reg.Register {
	if r, ok := e.registers[v]; ok {
		return r
	}
	r := e.set.vector(e.Context)
	if v.op == opConst {
		e.VBROADCASTSS(e.constant(v.bits), r)
	} else {
		e.VBROADCASTSS(e.address(v.param), r)
	}
	return r
}

// spent reports whether the register that holds v may be overwritten.
func (e *emitter) spent(v *value) bool { return e.uses[v] == 0 || e.registers[v] == nil }

func (e *emitter) instruction(v *value) reg.Register {
	var args []reg.Register
	for _, arg := range v.args {
		args = append(args, e.register(arg))
		e.uses[arg]--
	}
	var dst reg.Register = e.set.vector(e.Context)
	switch v.op {
	case opLoad:
		if v.param.Shape == perFeature {
			e.VBROADCASTSS(e.address(v.param), dst)
		} else {
			e.VMOVUPS(e.address(v.param), dst)
		}
	case opStore:
		e.VMOVUPS(args[0], e.address(v.param))
	case opSum:
		e.VADDPS(args[0], e.sums[v.param], e.sums[v.param])
	case opSqrt:
		e.VSQRTPS(args[0], dst)
	case opIntToFloat:
		e.VCVTDQ2PS(args[0], dst)
	case opShiftLeft:
		e.VPSLLD(operand.U8(v.bits), args[0], dst)
	case opShiftRight:
		e.VPSRLD(operand.U8(v.bits), args[0], dst)
	case opAndNot:
		e.VANDNPS(args[0], args[1], dst)
	case opLess, opEqual:
		if e.set.masks {
			dst = e.K()
		}
		e.VCMPPS(map[op]operand.U8{opEqual: 0x00, opLess: 0x11}[v.op], args[1], args[0], dst)
	case opSelect:
		if e.set.masks {
			e.VMOVAPS(args[2], dst)
			e.VMOVAPS(args[1], args[0], dst)
		} else {
			e.VBLENDVPS(args[0], args[1], args[2], dst)
		}
	case opAddMul, opSubMul:
		return e.fused(v, args, dst)
	default:
		binaryInstructions[v.op](e.Context, args[1], args[0], dst)
	}
	return dst
}

// fused emits a multiply-add. The instruction overwrites one of its operands,
// so it takes a spent one if it can, and else a copy in dst.
func (e *emitter) fused(v *value, args []reg.Register, dst reg.Register) reg.Register {
	intoAddend, intoFactor := e.VFMADD231PS, e.VFMADD213PS
	if v.op == opSubMul {
		intoAddend, intoFactor = e.VFNMADD231PS, e.VFNMADD213PS
	}
	for factor := 1; factor <= 2; factor++ {
		if e.spent(v.args[factor]) {
			intoFactor(args[0], args[3-factor], args[factor])
			return args[factor]
		}
	}
	if e.spent(v.args[0]) {
		dst = args[0]
	} else {
		e.VMOVAPS(args[0], dst)
	}
	intoAddend(args[2], args[1], dst)
	return dst
}

// addAcross adds the lanes of sum to the float32 at total, halving it until one is left.
func (e *emitter) addAcross(sum reg.VecVirtual, total operand.Mem) {
	half := e.YMM()
	if e.set.bytes == 64 {
		e.VEXTRACTF64X4(operand.U8(1), sum, half)
		e.VADDPS(half, sum.AsY(), sum.AsY())
		e.VEXTRACTF32X4(operand.U8(1), sum.AsY(), half.AsX())
	} else {
		e.VEXTRACTF128(operand.U8(1), sum, half.AsX())
	}
	e.VADDPS(half.AsX(), sum.AsX(), sum.AsX())
	for _, swap := range []operand.U8{0b01_00_11_10, 0b10_11_00_01} {
		e.VPERMILPS(swap, sum.AsX(), half.AsX())
		e.VADDPS(half.AsX(), sum.AsX(), sum.AsX())
	}
	e.VADDSS(total, sum.AsX(), sum.AsX())
	e.VMOVSS(sum.AsX(), total)
}

func zeroed(c *build.Context, set instructionSet) reg.VecVirtual {
	r := set.vector(c)
	c.VXORPS(r, r, r)
	return r
}
