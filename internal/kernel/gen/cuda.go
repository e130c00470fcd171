package main

import (
	"fmt"
	"log"
	"slices"
	"strings"
)

// cudaForms gives the CUDA C++ of each operation on its arguments. Every value is held as a
// float, and the integer operations work on its bits. bits and number are in device/compile/runtime.cuh.
var cudaForms = map[op]string{
	opAdd:        "%s + %s",
	opSub:        "%s - %s",
	opMul:        "%s * %s",
	opDiv:        "%s / %s",
	opMin:        "%[1]s < %[2]s ? %[1]s : %[2]s",
	opMax:        "%[1]s > %[2]s ? %[1]s : %[2]s",
	opSqrt:       "sqrtf(%s)",
	opAddMul:     "fmaf(%[2]s, %[3]s, %[1]s)",
	opSubMul:     "fmaf(-%[2]s, %[3]s, %[1]s)",
	opLess:       "%s < %s",
	opEqual:      "%s == %s",
	opSelect:     "%s ? %s : %s",
	opAnd:        "number(bits(%s) & bits(%s))",
	opOr:         "number(bits(%s) | bits(%s))",
	opXor:        "number(bits(%s) ^ bits(%s))",
	opAndNot:     "number(bits(%s) & ~bits(%s))",
	opIntAdd:     "number(bits(%s) + bits(%s))",
	opIntSub:     "number(bits(%s) - bits(%s))",
	opIntMul:     "number(bits(%s) * bits(%s))",
	opShiftLeft:  "number(bits(%s) << %d)",
	opShiftRight: "number(bits(%s) >> %d)",
	opIntToFloat: "float(int(bits(%s)))",
}

// CUDA returns the kernel's inner loop as a device function of one element of each parameter.
// The parameters are references, so that two of them may be the same, as in Go.
func (k *kernel) CUDA() string {
	var params []string
	for _, p := range k.Params {
		switch {
		case p.noise:
			params = append(params, "float "+p.Name+"_")
		case k.writes(p):
			params = append(params, "float& "+p.Name+"_")
		default:
			params = append(params, "const float& "+p.Name+"_")
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "DEVICE void %s(%s) {\n", k.Name, strings.Join(params, ", "))
	for i, v := range k.body {
		args := k.cudaArguments(v)
		switch v.op {
		case opLoad:
			fmt.Fprintf(&text, "\tauto v%d = %s_;\n", i, v.param.Name)
		case opStore:
			fmt.Fprintf(&text, "\t%s_ = %s;\n", v.param.Name, args[0])
		case opSum:
			fmt.Fprintf(&text, "\t%s_ += %s;\n", v.param.Name, args[0])
		default:
			fmt.Fprintf(&text, "\tauto v%d = %s;\n", i, fmt.Sprintf(cudaForms[v.op], args...))
		}
	}
	return text.String() + "}\n"
}

func (k *kernel) cudaArguments(v *value) []any {
	var args []any
	for _, arg := range v.args {
		switch {
		case arg.op == opConst:
			args = append(args, fmt.Sprintf("number(%#x)", arg.bits))
		case arg.invariant():
			args = append(args, arg.param.Name+"_")
		default:
			args = append(args, fmt.Sprint("v", slices.Index(k.body, arg)))
		}
	}
	if v.op == opShiftLeft || v.op == opShiftRight {
		args = append(args, v.bits)
	}
	return args
}

func (k *kernel) writes(p *param) bool {
	return slices.ContainsFunc(k.body, func(v *value) bool { return v.param == p && v.stores() })
}

// Accesses names, for each parameter, one of the constants of type access in package compile.
func (k *kernel) Accesses() []string {
	var accesses []string
	for _, p := range k.Params {
		first := slices.IndexFunc(k.body, func(v *value) bool { return v.param == p })
		switch {
		case !k.writes(p):
			accesses = append(accesses, "reads")
		case k.body[first].op == opStore:
			accesses = append(accesses, "writes")
		default:
			accesses = append(accesses, "updates")
		}
	}
	return accesses
}

// NoiseStep returns what the kernel adds to a stream of noise for each feature. A device
// works on the features side by side, so it must know each one's place in the stream.
func (k *kernel) NoiseStep() uint32 {
	states := map[*value]uint32{} // how far each lies beyond the state at the start of the body
	var step uint32
	for _, v := range k.body {
		switch {
		case v.op == opLoad && v.param.noise:
			states[v] = step
		case v.op == opIntAdd && v.args[1].op == opConst:
			if state, ok := states[v.args[0]]; ok {
				states[v] = state + uint32(v.args[1].bits)
			}
		case v.op == opStore && v.param.noise:
			state, ok := states[v.args[0]]
			if !ok {
				log.Fatalf("%s: a Noise may be advanced only by adding constants", k.Name)
			}
			step = state
		}
	}
	return step
}
