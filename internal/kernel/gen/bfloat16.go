package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// encodePairedProducts writes VDPBF16PS, which Go's assembler lacks, as bytes. Until registers
// have been allocated, its twin for integers, VPDPWSSD, stands in for it.
func encodePairedProducts(f *ir.Function) error {
	var nodes []ir.Node
	for _, node := range f.Nodes {
		i, ok := node.(*ir.Instruction)
		if !ok || i.Opcode != "VPDPWSSD" {
			nodes = append(nodes, node)
			continue
		}
		number := func(n int) uint32 { return uint32(reg.ToPhysical(i.Operands[n].(reg.Register)).PhysicalIndex()) }
		b, a, sum := number(0), number(1), number(2)

		// EVEX.512.F3.0F38.W0 52 /r. The prefix holds the registers' upper bits, inverted.
		first := ^(sum>>3&1<<7|b>>3<<5|sum>>4<<4)&0xf0 | 0x02
		second := ^a&0xf<<3 | 0x06
		third := ^a>>4&1<<3 | 0x40
		registers := 0xc0 | sum&7<<3 | b&7
		nodes = append(nodes,
			ir.NewComment(fmt.Sprintf("VDPBF16PS Z%d, Z%d, Z%d", b, a, sum)),
			&ir.Instruction{Opcode: "LONG", Operands: []operand.Op{operand.U32(0x62 | first<<8 | second<<16 | third<<24)}},
			&ir.Instruction{Opcode: "WORD", Operands: []operand.Op{operand.U16(0x52 | registers<<8)}},
		)
	}
	f.Nodes = nodes
	return nil
}
