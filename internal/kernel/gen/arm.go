package main

import (
	"bytes"
	"fmt"
	"go/token"
	"go/types"
	"log"
)

// An armFile is a file of arm64 assembly. Go's assembler lacks most of NEON's
// arithmetic, so that is written as WORDs, each with its mnemonic as GNU's
// disassembler prints it.
type armFile struct {
	bytes.Buffer
	offsets map[string]int64 // of the current function's arguments
}

// A gpr is a general register. Vector registers are plain numbers.
type gpr int

func (r gpr) String() string { return fmt.Sprint("R", int(r)) }

func newArmFile() *armFile {
	f := new(armFile)
	f.WriteString(generated + "\n#include \"textflag.h\"\n")
	return f
}

// line writes an instruction that Go's assembler knows.
func (f *armFile) line(format string, args ...any) { fmt.Fprintf(f, "\t"+format+"\n", args...) }

func (f *armFile) label(name string) { fmt.Fprintf(f, "\n%s:\n", name) }

func (f *armFile) word(code uint32, format string, args ...any) {
	f.line("WORD $0x%08x // %s", code, fmt.Sprintf(format, args...))
}

// function starts a function, with its arguments laid out as ABI0 has them.
func (f *armFile) function(name string, signature *types.Signature) {
	sizes := types.SizesFor("gc", "arm64")
	end := int64(0)
	f.offsets = map[string]int64{}
	for p := range signature.Params().Variables() {
		end += -end & (sizes.Alignof(p.Type()) - 1)
		f.offsets[p.Name()] = end
		end += sizes.Sizeof(p.Type())
	}
	fmt.Fprintf(f, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, end)
}

func parseSignature(params string) *types.Signature {
	t, err := types.Eval(token.NewFileSet(), nil, 0, "func"+params)
	if err != nil {
		log.Fatal(err)
	}
	return t.Type.(*types.Signature)
}

func (f *armFile) argument(name string) string {
	return fmt.Sprintf("%s+%d(FP)", name, f.offsets[name])
}

// An armOp is an instruction on whole vectors, with 0 for every register and 32-bit lanes.
type armOp struct {
	mnemonic string
	code     uint32
	bitwise  bool // it has no lanes
}

var (
	fadd  = armOp{"fadd", 0x4e20d400, false}
	faddp = armOp{"faddp", 0x6e20d400, false}
	fmla  = armOp{"fmla", 0x4e20cc00, false}
	fmls  = armOp{"fmls", 0x4ea0cc00, false}
	fcmgt = armOp{"fcmgt", 0x6ea0e400, false}
	fsqrt = armOp{"fsqrt", 0x6ea1f800, false}
	scvtf = armOp{"scvtf", 0x4e21d800, false}
	trn1  = armOp{"trn1", 0x4e802800, false}
	trn2  = armOp{"trn2", 0x4e806800, false}
	ldr   = armOp{"ldr", 0x3ce06800, true}
	str   = armOp{"str", 0x3ca06800, true}
	bsl   = armOp{"bsl", 0x6e601c00, true}

	// armBinary compute dst = x op y.
	armBinary = map[op]armOp{
		opAdd:    fadd,
		opSub:    {"fsub", 0x4ea0d400, false},
		opMul:    {"fmul", 0x6e20dc00, false},
		opDiv:    {"fdiv", 0x6e20fc00, false},
		opMin:    {"fmin", 0x4ea0f400, false},
		opMax:    {"fmax", 0x4e20f400, false},
		opEqual:  {"fcmeq", 0x4e20e400, false},
		opIntAdd: {"add", 0x4ea08400, false},
		opIntSub: {"sub", 0x6ea08400, false},
		opIntMul: {"mul", 0x4ea09c00, false},
		opAnd:    {"and", 0x4e201c00, true},
		opAndNot: {"bic", 0x4e601c00, true},
		opOr:     {"orr", 0x4ea01c00, true},
		opXor:    {"eor", 0x6e201c00, true},
	}
)

// arrangement names the lanes of a register in GNU's syntax, and goArrangement in Go's.
func (p precision) arrangement() string   { return choose(p, "4s", "2d") }
func (p precision) goArrangement() string { return choose(p, "S4", "D2") }

// vector writes an instruction on the registers with the given numbers, the destination first.
func (f *armFile) vector(o armOp, p precision, registers ...int) {
	const wideLanes = 1 << 22
	lanes := "16b"
	if !o.bitwise {
		lanes = p.arrangement()
		o.code |= choose[uint32](p, 0, wideLanes)
	}
	for i, r := range registers {
		o.code |= uint32(r) << [...]int{0, 5, 16}[i]
		o.mnemonic += fmt.Sprintf("%s v%d.%s", [...]string{"", ",", ","}[i], r, lanes)
	}
	f.word(o.code, "%s", o.mnemonic)
}

// indexed loads or stores the vector register r at base + offset.
func (f *armFile) indexed(o armOp, r int, base, offset gpr) {
	f.word(o.code|uint32(offset<<16|base<<5)|uint32(r), "%s q%d, [x%d, x%d]", o.mnemonic, r, base, offset)
}

// widen converts the lower (half = 0) or upper pair of src's float32s to float64.
func (f *armFile) widen(half, dst, src int) {
	mnemonics := [...]string{"fcvtl v%d.2d, v%d.2s", "fcvtl2 v%d.2d, v%d.4s"}
	f.word(uint32(0x0e617800|half<<30|src<<5|dst), mnemonics[half], dst, src)
}

func (f *armFile) zero(r int)        { f.line("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", r) }
func (f *armFile) move(dst, src int) { f.line("VMOV V%d.B16, V%d.B16", src, dst) }

// repeat ends a loop that counts down in a general register.
func (f *armFile) repeat(label string, counter gpr) {
	f.line("SUB $1, %s", counter)
	f.line("CBNZ %s, %s", counter, label)
}
