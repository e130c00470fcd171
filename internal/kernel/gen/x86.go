package main

import (
	"log"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// vector returns a new register.
func (s instructionSet) vector(c *build.Context) reg.VecVirtual {
	if s == avx512 {
		return c.ZMM()
	}
	return c.YMM()
}

// An emitter writes one kernel for one x86 instruction set.
type emitter struct {
	*build.Context
	precision
	set       instructionSet
	constant  func(bits uint64) operand.Mem
	pointers  map[*param]reg.Register
	sums      map[*param]reg.VecVirtual
	lane      reg.Register // byte offset within a Vec
	registers map[*value]reg.Register
	uses      map[*value]int // still to come
}

func emitKernels(c *build.Context, set instructionSet, kernels []*kernel) {
	table := c.StaticGlobal("constants")
	c.DataAttributes(attr.RODATA | attr.NOPTR)
	var constants []uint64
	constant := func(bits uint64) operand.Mem { return table.Offset(8 * intern(&constants, bits)) }
	for _, k := range kernels {
		e := emitter{
			Context:   c,
			precision: k.precision,
			set:       set,
			constant:  constant,
			pointers:  map[*param]reg.Register{},
			sums:      map[*param]reg.VecVirtual{},
			registers: map[*value]reg.Register{},
		}
		e.kernel(k.schedule(set.registers))
	}
	for _, bits := range constants {
		c.AppendDatum(operand.U64(bits))
	}
}

// either returns the one of an instruction's two forms that has the kernel's precision.
func (e *emitter) either(ifSingle, ifDouble func(...operand.Op)) func(...operand.Op) {
	return choose(e.precision, ifSingle, ifDouble)
}

// binary returns the instruction for dst = x op y. Go's assembler writes its operands y, x, dst.
func (e *emitter) binary(o op) func(...operand.Op) {
	return map[op]func(...operand.Op){
		opAdd: e.either(e.VADDPS, e.VADDPD), opSub: e.either(e.VSUBPS, e.VSUBPD),
		opMul: e.either(e.VMULPS, e.VMULPD), opDiv: e.either(e.VDIVPS, e.VDIVPD),
		opMin: e.either(e.VMINPS, e.VMINPD), opMax: e.either(e.VMAXPS, e.VMAXPD),
		opIntAdd: e.either(e.VPADDD, e.VPADDQ), opIntSub: e.either(e.VPSUBD, e.VPSUBQ), opIntMul: e.VPMULLD,
		opAnd: e.VANDPS, opOr: e.VORPS, opXor: e.VXORPS,
	}[o]
}

func (e *emitter) broadcast(from operand.Mem, dst reg.Register) {
	e.either(e.VBROADCASTSS, e.VBROADCASTSD)(from, dst)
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
	var hoisted []*value
	e.uses, hoisted = k.plan(e.set.registers)
	for _, v := range hoisted {
		e.registers[v] = e.register(v)
	}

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
	if e.set.bytes < e.vecBytes() {
		e.ADDQ(operand.U8(e.set.bytes), e.lane)
		e.CMPQ(e.lane, operand.U32(e.vecBytes()))
		e.JB(operand.LabelRef("lanes"))
	}

	for _, p := range k.Params {
		if sum, ok := e.sums[p]; ok {
			e.addAcross(sum, e.address(p))
		}
		if p.Sliced() {
			e.ADDQ(operand.U32(k.stride(p)), e.pointers[p])
		}
	}
	e.DECQ(features)
	e.JNZ(operand.LabelRef("feature"))
	e.VZEROUPPER()
	e.RET()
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
		e.broadcast(e.constant(v.bits), r)
	} else {
		e.broadcast(e.address(v.param), r)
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
			e.broadcast(e.address(v.param), dst)
		} else {
			e.VMOVUPS(e.address(v.param), dst)
		}
	case opStore:
		e.VMOVUPS(args[0], e.address(v.param))
	case opSum:
		e.VADDPS(args[0], e.sums[v.param], e.sums[v.param])
	case opSqrt:
		e.either(e.VSQRTPS, e.VSQRTPD)(args[0], dst)
	case opIntToFloat:
		e.VCVTDQ2PS(args[0], dst)
	case opShiftLeft:
		e.either(e.VPSLLD, e.VPSLLQ)(operand.U8(v.bits), args[0], dst)
	case opShiftRight:
		e.either(e.VPSRLD, e.VPSRLQ)(operand.U8(v.bits), args[0], dst)
	case opAndNot:
		e.VANDNPS(args[0], args[1], dst)
	case opLess, opEqual:
		if e.set == avx512 {
			dst = e.K()
		}
		e.either(e.VCMPPS, e.VCMPPD)(map[op]operand.U8{opEqual: 0x00, opLess: 0x11}[v.op], args[1], args[0], dst)
	case opSelect:
		if e.set == avx512 {
			e.VMOVAPS(args[2], dst)
			e.either(e.VMOVAPS, e.VMOVAPD)(args[1], args[0], dst)
		} else {
			e.VBLENDVPS(args[0], args[1], args[2], dst)
		}
	case opAddMul, opSubMul:
		return e.fused(v, args, dst)
	default:
		e.binary(v.op)(args[1], args[0], dst)
	}
	return dst
}

// fused emits a multiply-add. The instruction overwrites one of its operands,
// so it takes a spent one if it can, and else a copy in dst.
func (e *emitter) fused(v *value, args []reg.Register, dst reg.Register) reg.Register {
	intoAddend := e.either(e.VFMADD231PS, e.VFMADD231PD)
	intoFactor := e.either(e.VFMADD213PS, e.VFMADD213PD)
	if v.op == opSubMul {
		intoAddend = e.either(e.VFNMADD231PS, e.VFNMADD231PD)
		intoFactor = e.either(e.VFNMADD213PS, e.VFNMADD213PD)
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
	if e.set == avx512 {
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
