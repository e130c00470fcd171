package main

import (
	"fmt"
	"log"
	"slices"
)

// The general registers of an element-wise kernel. Its pointers take R4 and up.
const (
	armFeatures  = gpr(0)
	armLane      = gpr(1) // byte offset within a Vec
	armConstants = gpr(2)
	armScratch   = gpr(3)
	armPointers  = gpr(4)
	armReserved  = gpr(18) // by Apple and Windows
)

// A neonEmitter writes one element-wise kernel. The body has no branches, so it
// allocates registers as it goes, and frees each after its value's last use.
type neonEmitter struct {
	*armFile
	precision
	constants *[]uint64
	pointers  map[*param]gpr
	sums      map[*param]int
	registers map[*value]int
	uses      map[*value]int // still to come
	taken     [32]bool
}

func emitNEONKernels(f *armFile, kernels []*kernel) {
	var constants []uint64
	for _, k := range kernels {
		e := neonEmitter{
			armFile:   f,
			precision: k.precision,
			constants: &constants,
			pointers:  map[*param]gpr{},
			sums:      map[*param]int{},
			registers: map[*value]int{},
		}
		e.kernel(k.schedule(neon.registers))
	}
	// A load that broadcasts takes no offset, so each constant is stored as a whole register.
	f.WriteString("\n")
	for i := range 2 * len(constants) {
		fmt.Fprintf(f, "DATA constants<>+%d(SB)/8, $0x%016x\n", 8*i, constants[i/2])
	}
	fmt.Fprintf(f, "GLOBL constants<>(SB), RODATA|NOPTR, $%d\n", neon.bytes*len(constants))
}

func (e *neonEmitter) kernel(k *kernel) {
	e.function(symbol(k.Name, neon.Name), k.signature)
	e.line("MOVD %s_len+8(FP), %s", k.Params[0].Name, armFeatures)
	e.line("MOVD $constants<>(SB), %s", armConstants)
	for _, p := range k.Params {
		if p.Shape == scalar {
			continue
		}
		next := armPointers + gpr(len(e.pointers))
		if next == armReserved {
			log.Fatalf("%s has too many parameters", k.Name)
		}
		e.pointers[p] = next
		e.line("MOVD %s, %s", e.argument(p.Name), e.pointers[p])
	}
	var hoisted []*value
	e.uses, hoisted = k.plan(neon.registers)
	for _, v := range hoisted {
		e.registers[v] = e.register(v)
	}

	e.label("feature")
	for _, v := range k.body {
		if _, ok := e.sums[v.param]; v.op == opSum && !ok {
			e.sums[v.param] = e.allocate()
			e.zero(e.sums[v.param])
		}
	}
	e.line("MOVD ZR, %s", armLane)
	e.label("lanes")
	for _, v := range k.body {
		e.instruction(v)
	}
	e.line("ADD $%d, %s", neon.bytes, armLane)
	e.line("CMP $%d, %s", e.vecBytes(), armLane)
	e.line("BLO lanes")

	for _, p := range k.Params {
		if sum, ok := e.sums[p]; ok {
			e.addAcross(sum, e.pointers[p])
		}
		if p.Sliced() {
			e.line("ADD $%d, %s", k.stride(p), e.pointers[p])
		}
	}
	e.repeat("feature", armFeatures)
	e.line("RET")
}

func (e *neonEmitter) allocate() int {
	r := slices.Index(e.taken[:], false)
	if r < 0 {
		log.Fatal("a kernel needs more registers than NEON has")
	}
	e.taken[r] = true
	return r
}

// register returns a register that holds v, loading it if v is an invariant
// that has none of its own.
func (e *neonEmitter) register(v *value) int {
	if r, ok := e.registers[v]; ok {
		return r
	}
	r := e.allocate()
	if v.op == opConst {
		bits := choose(e.precision, v.bits<<32|v.bits, v.bits)
		e.line("FMOVQ %d(%s), F%d", neon.bytes*intern(e.constants, bits), armConstants, r)
	} else {
		e.line("MOVD $%s, %s", e.argument(v.param.Name), armScratch)
		e.broadcast(armScratch, r)
	}
	return r
}

func (e *neonEmitter) broadcast(pointer gpr, r int) {
	e.line("VLD1R (%s), [V%d.%s]", pointer, r, e.goArrangement())
}

func (e *neonEmitter) instruction(v *value) {
	var args []int
	for _, arg := range v.args {
		args = append(args, e.register(arg))
	}
	for _, arg := range v.args {
		e.uses[arg]--
	}
	spent := func(i int) bool {
		_, kept := e.registers[v.args[i]]
		return !kept || e.uses[v.args[i]] == 0
	}
	// Three instructions overwrite their first operand, so they work on a copy unless it is spent.
	inPlace := slices.Contains([]op{opAddMul, opSubMul, opSelect}, v.op)
	var dst int
	switch {
	case inPlace && spent(0):
		dst = args[0]
	case inPlace:
		dst = e.allocate()
		e.move(dst, args[0])
	default:
		dst = e.allocate()
	}
	e.operate(v, dst, args)
	for i, r := range args {
		e.taken[r] = !spent(i)
	}
	e.registers[v] = dst
	e.taken[dst] = e.uses[v] > 0
}

func (e *neonEmitter) operate(v *value, dst int, args []int) {
	p := e.precision
	switch v.op {
	case opLoad:
		if v.param.Shape == perFeature {
			e.broadcast(e.pointers[v.param], dst)
		} else {
			e.indexed(ldr, dst, e.pointers[v.param], armLane)
		}
	case opStore:
		e.indexed(str, args[0], e.pointers[v.param], armLane)
	case opSum:
		e.vector(fadd, p, e.sums[v.param], e.sums[v.param], args[0])
	case opSqrt:
		e.vector(fsqrt, p, dst, args[0])
	case opIntToFloat:
		e.vector(scvtf, p, dst, args[0])
	case opShiftLeft:
		e.line("VSHL $%d, V%d.%s, V%d.%[3]s", v.bits, args[0], p.goArrangement(), dst)
	case opShiftRight:
		e.line("VUSHR $%d, V%d.%s, V%d.%[3]s", v.bits, args[0], p.goArrangement(), dst)
	case opLess:
		e.vector(fcmgt, p, dst, args[1], args[0])
	case opSelect:
		e.vector(bsl, p, dst, args[1], args[2])
	case opAddMul:
		e.vector(fmla, p, dst, args[1], args[2])
	case opSubMul:
		e.vector(fmls, p, dst, args[1], args[2])
	default:
		e.vector(armBinary[v.op], p, dst, args[0], args[1])
	}
}

// addAcross adds the lanes of sum to the float32 that pointer points to.
func (e *neonEmitter) addAcross(sum int, pointer gpr) {
	total := e.allocate()
	e.vector(faddp, single, sum, sum, sum)
	e.vector(faddp, single, sum, sum, sum)
	e.line("FMOVS (%s), F%d", pointer, total)
	e.line("FADDS F%d, F%d", sum, total)
	e.line("FMOVS F%d, (%s)", total, pointer)
}
