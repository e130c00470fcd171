package main

import (
	"cmp"
	"slices"
)

// spare registers are left for sums, and for invariants loaded where they are used.
const spare = 4

// latency returns roughly how many cycles an operation takes on any of the CPUs.
func latency(o op) int {
	switch o {
	case opDiv, opSqrt:
		return 14
	case opMul, opAddMul, opSubMul, opIntMul:
		return 4
	}
	return 2
}

// schedule returns k with the longest chains of operations started first, if there are registers
// enough. A CPU looks only so far ahead: it overlaps two polynomials if their steps alternate.
func (k kernel) schedule(registers int) *kernel {
	remaining := map[*value]int{} // cycles from the start of a value to the end of the body
	var stores, accesses int      // the most of those among the stores that follow, and among loads too
	for _, v := range slices.Backward(k.body) {
		// Arguments may be the same slice, so no store changes places with a load or a store.
		switch v.op {
		case opStore:
			remaining[v] = accesses
			stores = accesses
		case opLoad:
			remaining[v] = max(remaining[v], stores)
			accesses = max(accesses, remaining[v])
		}
		for _, arg := range v.args {
			remaining[arg] = max(remaining[arg], remaining[v]+latency(arg.op))
		}
	}
	sorted := slices.Clone(k.body)
	slices.SortStableFunc(sorted, func(a, b *value) int { return cmp.Compare(remaining[b], remaining[a]) })
	if pressure(sorted)+spare <= registers {
		k.body = sorted
	}
	return &k
}

// pressure returns the most values of body that are alive at once.
func pressure(body []*value) (most int) {
	live := map[*value]bool{}
	for _, v := range slices.Backward(body) {
		for _, arg := range v.args {
			if !arg.invariant() {
				live[arg] = true
			}
		}
		most = max(most, len(live))
		delete(live, v)
	}
	return most
}

// plan counts the uses of each value, and picks the busiest invariants to keep in whatever
// registers the loop leaves free. The next turn of the loop counts as one more use of those.
func (k *kernel) plan(registers int) (uses map[*value]int, hoisted []*value) {
	var invariants []*value
	uses = map[*value]int{}
	for _, v := range k.body {
		for _, arg := range v.args {
			if arg.invariant() && uses[arg] == 0 {
				invariants = append(invariants, arg)
			}
			uses[arg]++
		}
	}
	slices.SortStableFunc(invariants, func(a, b *value) int { return cmp.Compare(uses[b], uses[a]) })
	hoisted = invariants[:min(len(invariants), max(registers-pressure(k.body)-spare, 0))]
	for _, v := range hoisted {
		uses[v]++
	}
	return uses, hoisted
}
