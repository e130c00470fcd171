package main

import (
	"go/types"
	"slices"
)

// An op is one operation on every lane of a vector.
type op int

const (
	opConst op = iota // value.bits
	opLoad            // value.param
	opStore           // value.param = args[0]
	opSum             // value.param[k] += args[0], over the lanes

	opAdd
	opSub
	opMul
	opDiv
	opMin
	opMax
	opSqrt
	opAddMul // args[0] + args[1]·args[2]
	opSubMul // args[0] - args[1]·args[2]

	opLess
	opEqual
	opSelect // args[1] where args[0] holds, else args[2]

	opAnd
	opOr
	opXor
	opAndNot
	opIntAdd
	opIntSub
	opIntMul
	opShiftLeft  // by value.bits
	opShiftRight // by value.bits
	opIntToFloat
)

// A value is an operation and its result. Values never change.
type value struct {
	op    op
	args  []*value
	param *param
	bits  uint64
}

// invariant reports whether v is the same throughout a call. Such values are
// no part of a kernel's body: the emitter keeps or reloads them as it likes.
func (v *value) invariant() bool {
	return v.op == opConst || v.op == opLoad && v.param.Shape == scalar
}

// stores reports whether v writes to a parameter.
func (v *value) stores() bool { return v.op == opStore || v.op == opSum }

// A shape says how a parameter is indexed.
type shape int

const (
	scalar     shape = iota // x
	perFeature              // x[k]
	perRow                  // x[i]
	perElement              // x[k][i]
)

type param struct {
	Name  string
	Shape shape
	noise bool // it is a *Noise
}

// Sliced reports whether the parameter must be as long as the kernel's first.
func (p *param) Sliced() bool { return p.Shape == perFeature || p.Shape == perElement }

// A kernel is an exported function of package plain.
type kernel struct {
	precision
	Name, Doc   string
	Declaration string // the parameter list as written
	Params      []*param
	signature   *types.Signature
	body        []*value // the inner loop, in order
}

// stride returns the bytes from one feature of a sliced parameter to the next.
func (k *kernel) stride(p *param) int {
	if p.Shape == perFeature {
		return k.bytes()
	}
	return k.vecBytes()
}

// prune drops the values that nothing stored depends on, such as unused results of an inlined function.
func prune(body []*value) []*value {
	needed := map[*value]bool{}
	for _, v := range slices.Backward(body) {
		if !needed[v] && !v.stores() {
			continue
		}
		needed[v] = true
		for _, arg := range v.args {
			needed[arg] = true
		}
	}
	return slices.DeleteFunc(body, func(v *value) bool { return !needed[v] })
}

// intern returns the place of bits in a table of constants, and adds it if need be.
func intern(table *[]uint64, bits uint64) int {
	if !slices.Contains(*table, bits) {
		*table = append(*table, bits)
	}
	return slices.Index(*table, bits)
}
